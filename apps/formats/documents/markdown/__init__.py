"""Markdown documents."""

from apps.formats.documents.markdown.reader import blocks_of, read_markdown

__all__ = ["blocks_of", "read_markdown"]
