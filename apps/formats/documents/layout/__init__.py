"""From text at positions on pages, as PDF and OCR give it, to blocks. Knows no file format."""
