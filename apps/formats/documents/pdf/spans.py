"""Joins the pieces of a page into spans, in the order in which their letters are read."""

import re
import unicodedata
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from apps.core.text import one_line
from apps.formats.documents.layout import direction
from apps.formats.documents.layout.direction import RIGHT_TO_LEFT
from apps.formats.documents.layout.geometry import LINE_END_HYPHEN, Box, Span
from apps.formats.documents.layout.marks import END, LOWERED, RAISED
from apps.formats.documents.pdf.characters import Characters, Piece, Style
from apps.formats.documents.pdf.right_to_left import as_read, glyphs_from_left
from apps.formats.documents.pdf.stops import cell_starts

UNMAPPED = re.compile("[\x00-\x08\x0e-\x1f\ufffd\ue000-\uf8ff]")

# In sizes of type.
_WIDEST_SPACE = 1.0
_NARROWEST_SPACE = 0.14
_FINAL_HYPHEN = re.compile(r"(?<=\w)[-\xad\u2010]$")
_PRESENTATION_FORM = re.compile("[\ufb00-\ufdcf\ufdf0-\ufdff\ufe70-\ufefc]")
_UNREAD = re.compile(f"{UNMAPPED.pattern}|[\xad\u0640\u200e\u200f\u202a-\u202e\u2066-\u2069]")
# Word's bullets are private characters of the Symbol and Wingdings fonts, or a Courier "o".
_SYMBOL_BULLET = re.compile("[\uf0b7\uf0a7\uf0d8\uf076\uf0fc\uf06c\uf06e\uf02d]")
_LEADER = re.compile(r"(?:\. ?){6,}")
_SURROGATES = re.compile("[\ud800-\udbff][\udc00-\udfff]")


def spans_of(pieces: Sequence[Piece], characters: Characters, rules: Sequence[Box]) -> list[Span]:
    walls = sorted((rule for rule in rules if rule.height > rule.width), key=lambda it: it.centre)
    has_both_ways = bool(RIGHT_TO_LEFT.search(characters.text))
    is_from_right = direction.is_right_to_left(characters.text)
    spans: list[Span] = []
    lines = list(_lines([piece for piece in pieces if piece.style.is_upright]))
    starts = cell_starts(lines)
    for line in lines:
        if has_both_ways and (is_from_right or any(RIGHT_TO_LEFT.search(it.text) for it in line)):
            glyphs = glyphs_from_left(line, characters)
            found = [
                _span(as_read(run, is_from_right=is_from_right))
                for run in _runs(glyphs, walls, set())
            ]
            spans += found[::-1] if is_from_right else found
        else:
            spans += map(_span, _runs(line, walls, starts))
    return [span for span in spans if span.text]


def asides_of(pieces: Sequence[Piece]) -> list[str]:
    runs = (
        run for is_upright, run in groupby(pieces, lambda it: it.style.is_upright) if not is_upright
    )
    texts = (_tidied("".join(" " * it.follows_space + it.text for it in run)) for run in runs)
    return [text for text in texts if text]


def with_bullets(spans: Sequence[Span], dots: Sequence[Box]) -> Iterator[Span]:
    """Browsers draw a list's bullets as shapes."""
    dots = sorted(dots, key=lambda dot: dot.middle)
    heights = [dot.middle for dot in dots]
    for span in spans:
        reach = 1.5 * span.height
        for dot in dots[bisect(heights, span.top) : bisect(heights, span.bottom)]:
            if 0 < span.left - dot.right < reach:
                span = replace(span, text=f"• {span.text}", left=dot.left)
                break
            if 0 < dot.left - span.right < reach and direction.is_right_to_left(span.text):
                span = replace(span, text=f"• {span.text}", right=dot.right)
                break
        yield span


def _lines(pieces: Sequence[Piece]) -> Iterator[list[Piece]]:
    line: list[Piece] = []
    for piece in pieces:
        if line:
            last, style = line[-1].style, piece.style
            # Raised and lowered text is in smaller type, and may stand further off.
            reach = 0.45 if style.size == last.size else 0.7
            if abs(style.baseline - last.baseline) > reach * max(style.size, last.size):
                yield line
                line = []
        line.append(piece)
    if line:
        yield line


def _runs(
    line: Sequence[Piece], walls: Sequence[Box], starts: set[int]
) -> Iterator[Sequence[Piece]]:
    """The line, cut at wide gaps, at upright rules and where cells are known to start."""
    baseline, start = line[0].style.baseline, 0
    crossing = [wall.centre for wall in walls if wall.top < baseline < wall.bottom]
    for index in range(1, len(line)):
        last, piece = line[index - 1], line[index]
        size = max(last.style.size, piece.style.size)
        is_walled = bisect(crossing, last.right - 1) < bisect(crossing, piece.left + 1)
        is_apart = piece.left - last.right > _WIDEST_SPACE * size or piece.right < last.left - size
        if is_apart or piece.start in starts or (is_walled and piece.follows_space):
            yield line[start:index]
            start = index
    yield line[start:]


def _span(pieces: Sequence[Piece]) -> Span:
    shown = [piece for piece in pieces if piece.text] or pieces
    largest = max(piece.style.size for piece in shown)
    main = max(shown, key=lambda it: (it.style.size > 0.87 * largest, len(it.text)))
    if sum(len(it.text) for it in shown if it.style.size > 0.87 * largest) == 1 and len(shown) > 4:
        # An initial, or a bullet in a larger font.
        main = max(shown, key=lambda it: len(it.text))
    box, first = main.box, shown[0]
    is_bullet = _SYMBOL_BULLET.fullmatch(first.text) or (
        first.text == "o" and first.style.is_monospaced and len(shown) == 1
    )
    text = "•" + _text(pieces[1:], main.style) if is_bullet else _text(pieces, main.style)
    return Span(
        left=min(piece.left for piece in pieces),
        top=box.top,
        right=max(piece.right for piece in pieces),
        bottom=box.bottom,
        text=_tidied(_FINAL_HYPHEN.sub(LINE_END_HYPHEN, text)),
        is_bold=all(piece.style.is_bold for piece in shown),
        is_monospaced=all(piece.style.is_monospaced for piece in shown),
    )


def _text(pieces: Sequence[Piece], main: Style) -> str:
    text, last = "", None
    for shift, run in groupby(pieces, key=lambda piece: _shift(piece.style, main)):
        first, *rest = run
        words = first.text + "".join(" " * piece.follows_space + piece.text for piece in rest)
        # PDFium takes many a change of baseline for the end of a line.
        is_spaced = (
            first.left - last.right > _NARROWEST_SPACE * main.size if last else first.follows_space
        )
        if shift and (core := words.strip()):
            words = words.replace(core, f"{shift}{core}{END}")
        text, last = text + " " * is_spaced + words, (rest or [first])[-1]
    return text


def _shift(style: Style, main: Style) -> str:
    """The words of an OCR layer only seem to be raised or lowered."""
    rise = (main.baseline - style.baseline) / main.size
    if style.colour is None or (style.size > 0.9 * main.size and abs(rise) < 0.28):
        return ""
    return RAISED if rise > 0.15 else LOWERED if rise < -0.08 else ""


def _tidied(text: str) -> str:
    if not text.isascii() or not text.isprintable():
        text = _SURROGATES.sub(
            lambda it: it[0].encode("utf-16", "surrogatepass").decode("utf-16"), text
        )
        text = _PRESENTATION_FORM.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
        text = unicodedata.normalize("NFC", _UNREAD.sub("", text))
        if RIGHT_TO_LEFT.search(text):
            text = direction.with_brackets_facing_in(text)
    return one_line(_LEADER.sub(" … ", text))
