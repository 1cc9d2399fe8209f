"""What PDFium finds on a PDF's pages. The `layout` package makes blocks of it."""

from apps.formats.documents.pdf.reader import read_pdf

__all__ = ["read_pdf"]
