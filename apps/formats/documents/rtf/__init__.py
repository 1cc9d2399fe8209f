"""Rich Text Format."""

from apps.formats.documents.rtf.reader import read_rtf

__all__ = ["read_rtf"]
