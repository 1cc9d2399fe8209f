"""The text of a page as pieces, each in one style at one place."""

import math
import re
import unicodedata
from collections.abc import Iterator
from ctypes import c_double, c_int, create_string_buffer
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from apps.formats.documents.layout.direction import RIGHT_TO_LEFT
from apps.formats.documents.layout.geometry import LINE_END_HYPHEN, Box
from apps.formats.documents.pdf.drawings import Colour, colour_of
from apps.formats.documents.pdf.frame import Frame, turns_of

# The share of the type's size that lies above the baseline.
ASCENT = 0.8

# The blank of a form is a word of its own.
_WORD = re.compile(rf"_{{3,}}|(?:(?!___)[^\s{LINE_END_HYPHEN}])+{LINE_END_HYPHEN}?")
_BOLD = re.compile(rb"(?i)bold|black|heavy|demi|-medi$|^(?:\w{6}\+)?(?:cm|sf)(?:ss)?bx?\d")
_MONOSPACED = re.compile(rb"(?i)mono(?!type)|courier|consol|menlo|monl|(?:cm|sf)tt\d")
_OUTLINED = (pdfium_c.FPDF_TEXTRENDERMODE_STROKE, pdfium_c.FPDF_TEXTRENDERMODE_FILL_STROKE)


class Style(NamedTuple):
    size: float
    baseline: float
    is_upright: bool
    is_bold: bool
    is_monospaced: bool
    # None if nothing is painted.
    colour: Colour | None


@dataclass(slots=True)
class Piece:
    """A word, or a part of one. One that is left out keeps its place, with no text."""

    text: str
    left: float
    right: float
    style: Style
    follows_space: bool
    # Where it lies in the page's text.
    start: int

    @property
    def box(self) -> Box:
        top = self.style.baseline - ASCENT * self.style.size
        return Box(self.left, top, self.right, top + self.style.size)


class Characters:
    def __init__(self, page: pdfium.PdfTextPage, frame: Frame) -> None:
        self._page, self._frame = page.raw, frame
        self.text: str = page.get_text_range(errors="replace")
        if len(self.text) != page.count_chars():
            # PDFium leaves some characters out of the text, and counts others twice.
            self.text = "".join(map(self._character, range(page.count_chars())))
        self._styles: dict[bytes, Style] = {}
        self._fonts: dict[bytes, tuple[bool, bool]] = {}
        self._rectangle = pdfium_c.FS_RECTF()

    def pieces(self) -> Iterator[Piece]:
        """Asking for every character is slow, so a word whose ends agree is taken whole."""
        for word in _WORD.finditer(self.text):
            start, end = word.span()
            style = self._style(start)
            follows_space = self.text[start - 1 : start].isspace()
            # An exponent or a note mark can also stand before a comma, or inside "m2/s".
            inner = [end - 1] if word[0].isalpha() else range(start + 1, end)
            if RIGHT_TO_LEFT.search(word[0]) or any(self._style(at) != style for at in inner):
                yield from self.letters(Piece(word[0], 0, 0, style, follows_space, start))
            else:
                (left, right), (last_left, last_right) = self._edges(start), self._edges(end - 1)
                edges = min(left, last_left), max(right, last_right)
                yield Piece(word[0], *edges, style, follows_space, start)

    def letters(self, piece: Piece) -> Iterator[Piece]:
        """A ligature is one piece, since its letters have no places of their own."""
        places = range(piece.start, piece.start + len(piece.text))
        for _, run in groupby(places, key=self._glyph):
            indices = sorted(run, key=self._edges)
            text = _in_ligature_order("".join(self.text[at] for at in indices))
            edges = self._edges(indices[0])[0], self._edges(indices[-1])[1]
            follows_space = piece.follows_space and piece.start in indices
            yield Piece(text, *edges, self._style(indices[0]), follows_space, min(indices))

    def spaces(self, start: int, end: int) -> list[float]:
        """Where the spaces stand that the file draws, unlike those that PDFium infers."""
        edges = (self._edges(at) for at in range(start, end) if self.text[at] == " ")
        return sorted((left + right) / 2 for left, right in edges if right > left)

    def _character(self, index: int) -> str:
        code = pdfium_c.FPDFText_GetUnicode(self._page, index)
        if code == 2 and pdfium_c.FPDFText_IsHyphen(self._page, index):
            return LINE_END_HYPHEN
        return chr(code) if code < 0x110000 else "\ufffd"

    def _glyph(self, index: int) -> object:
        """Equal for the characters of one glyph: they share its box, or it is spelled out."""
        drawn = pdfium_c.FPDFText_GetTextObject(self._page, index)
        count = pdfium_c.FPDFPageObj_CountMarks(drawn)
        marks = (pdfium_c.FPDFPageObj_GetMark(drawn, at) for at in range(count))
        if any(pdfium_c.FPDFPageObjMark_GetParamValueType(it, b"ActualText") for it in marks):
            return bytes(drawn)
        return self._edges(index), bytes(drawn)

    def _edges(self, index: int) -> tuple[float, float]:
        found = self._rectangle
        pdfium_c.FPDFText_GetLooseCharBox(self._page, index, found)
        one = self._frame.point(found.left, found.top)[0]
        other = self._frame.point(found.right, found.bottom)[0]
        return (one, other) if one < other else (other, one)

    def _style(self, index: int) -> Style:
        drawn = pdfium_c.FPDFText_GetTextObject(self._page, index)
        key = bytes(drawn)
        if key not in self._styles:
            self._styles[key] = self._style_of(drawn, index)
        return self._styles[key]

    def _style_of(self, drawn: Any, index: int) -> Style:
        matrix, x, y = pdfium_c.FS_MATRIX(), c_double(), c_double()
        pdfium_c.FPDFText_GetMatrix(self._page, index, matrix)
        pdfium_c.FPDFText_GetCharOrigin(self._page, index, x, y)
        scale = abs(matrix.a * matrix.d - matrix.b * matrix.c) / (
            math.hypot(matrix.a, matrix.b) or 1
        )
        size = abs(pdfium_c.FPDFText_GetFontSize(self._page, index)) * scale
        if not 2 < size < 1000:
            # A font that is drawn in the file itself may be at any scale.
            pdfium_c.FPDFText_GetLooseCharBox(self._page, index, found := self._rectangle)
            size = max(abs(found.top - found.bottom), 0.1)
        mode = pdfium_c.FPDFTextObj_GetTextRenderMode(drawn)
        is_bold, is_monospaced = self._font(drawn, index)
        return Style(
            size=round(size, 1),
            baseline=round(self._frame.point(x.value, y.value)[1], 1),
            is_upright=turns_of(matrix) == self._frame.turns,
            is_bold=is_bold or mode == pdfium_c.FPDF_TEXTRENDERMODE_FILL_STROKE,
            is_monospaced=is_monospaced,
            colour=_paint(drawn, mode),
        )

    def _font(self, drawn: Any, index: int) -> tuple[bool, bool]:
        """Whether it is bold, and whether monospaced. Names tell that better than flags do."""
        key = bytes(pdfium_c.FPDFTextObj_GetFont(drawn))
        if key not in self._fonts:
            name = create_string_buffer(200)
            pdfium_c.FPDFText_GetFontInfo(self._page, index, name, len(name), c_int())
            self._fonts[key] = bool(_BOLD.search(name.value)), bool(_MONOSPACED.search(name.value))
        return self._fonts[key]


def _paint(drawn: Any, mode: int) -> Colour | None:
    read = (
        pdfium_c.FPDFPageObj_GetStrokeColor
        if mode in _OUTLINED
        else pdfium_c.FPDFPageObj_GetFillColor
    )
    colour = colour_of(read, drawn)
    return colour if colour[3] and mode != pdfium_c.FPDF_TEXTRENDERMODE_INVISIBLE else None


def _in_ligature_order(letters: str) -> str:
    """PDFium reverses the letters of a ligature, and their vowel marks, along with the line."""
    if unicodedata.combining(letters[0]):
        return "".join(sorted(letters, key=unicodedata.combining))
    is_reversed = len(letters) > 1 and letters not in _ligatures() and letters[::-1] in _ligatures()
    return letters[::-1] if is_reversed else letters


@cache
def _ligatures() -> frozenset[str]:
    forms = map(chr, [*range(0xFC00, 0xFDF3), *range(0xFEF5, 0xFEFD)])
    return frozenset({"لله", *(unicodedata.normalize("NFKC", form) for form in forms)})
