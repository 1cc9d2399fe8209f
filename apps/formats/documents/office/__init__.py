"""Word, PowerPoint and OpenDocument files."""

from apps.formats.documents.office.reader import read_docx, read_open_document, read_pptx

__all__ = ["read_docx", "read_open_document", "read_pptx"]
