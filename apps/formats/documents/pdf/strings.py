from collections.abc import Callable
from ctypes import POINTER, cast, create_string_buffer
from typing import Any

import pypdfium2.raw as pdfium_c

from apps.core.text import one_line


def string_from(read: Callable[..., int], *arguments: Any) -> str:
    """PDFium first tells a string's size, and then fills a buffer with it."""
    size = read(*arguments, None, 0)
    buffer = create_string_buffer(size)
    read(*arguments, cast(buffer, POINTER(pdfium_c.FPDF_WCHAR)), size)
    return one_line(buffer.raw[:-2].decode("utf-16-le", errors="replace"))
