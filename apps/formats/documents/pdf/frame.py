"""Turns a page so that its text is upright, whichever way it was drawn or is shown."""

import math
from collections import Counter
from dataclasses import dataclass

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from apps.formats.documents.layout.geometry import Box

_CHARACTERS_SAMPLED = 25


@dataclass(frozen=True)
class Frame:
    # The page's left, bottom, right and top, as the file measures them.
    bounds: tuple[float, float, float, float]
    # Quarter turns of the text, anticlockwise.
    turns: int

    @classmethod
    def of(cls, page: pdfium.PdfPage, text: pdfium.PdfTextPage) -> "Frame":
        matrix, count = pdfium_c.FS_MATRIX(), text.count_chars()
        turns = Counter(
            turns_of(matrix)
            for index in range(0, count, count // _CHARACTERS_SAMPLED + 1)
            if pdfium_c.FPDFText_IsGenerated(text, index) == 0
            and pdfium_c.FPDFText_GetMatrix(text, index, matrix)
        )
        return cls(page.get_bbox(), max(turns, key=turns.__getitem__, default=0) or 0)

    @property
    def page(self) -> Box:
        return self.box(*self.bounds)

    def point(self, x: float, y: float) -> tuple[float, float]:
        left, bottom, right, top = self.bounds
        match self.turns:
            case 0:
                return x - left, top - y
            case 1:
                return y - bottom, x - left
            case 2:
                return right - x, y - bottom
        return top - y, right - x

    def box(self, left: float, bottom: float, right: float, top: float) -> Box:
        (x1, y1), (x2, y2) = self.point(left, top), self.point(right, bottom)
        return Box(min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2))


def turns_of(matrix: pdfium_c.FS_MATRIX) -> int | None:
    """None for text at a slant."""
    turns = math.atan2(matrix.b, matrix.a) / (math.pi / 2)
    return round(turns) % 4 if abs(turns - round(turns)) < 0.1 else None
