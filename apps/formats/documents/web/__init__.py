"""HTML and EPUB, as a reader of the page sees them."""

from apps.formats.documents.web.reader import blocks_of, read_epub, read_html

__all__ = ["blocks_of", "read_epub", "read_html"]
