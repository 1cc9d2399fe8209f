"""Orders a line with Hebrew or Arabic by where its glyphs stand.

PDFium's own order holds only for a line in one direction, and not from every producer.
"""

import unicodedata
from bisect import bisect
from collections.abc import Sequence
from dataclasses import replace

from apps.formats.documents.layout import direction
from apps.formats.documents.pdf.characters import Characters, Piece

# In sizes of type. Wider than elsewhere, since a ligature's box is only that of its ink.
_NARROWEST_SPACE = 0.2


def glyphs_from_left(line: Sequence[Piece], characters: Characters) -> list[Piece]:
    glyphs = _with_marks_on_letters([it for piece in line for it in _glyphs(piece, characters)])
    spaces = characters.spaces(min(it.start for it in line), max(it.start for it in line))
    reached, passed = glyphs[0].right, 0
    for glyph in glyphs:
        before = bisect(spaces, _centre(glyph))
        glyph.follows_space = (
            before > passed or glyph.left - reached > _NARROWEST_SPACE * glyph.style.size
        )
        reached, passed = max(reached, glyph.right), before
    return glyphs


def as_read(glyphs: Sequence[Piece], *, is_from_right: bool) -> list[Piece]:
    """`is_from_right` is the page's direction, which decides for a line that has both."""
    spaced: list[Piece] = []
    for glyph in glyphs:
        if glyph.follows_space and spaced:
            spaced.append(replace(glyph, text=" ", follows_space=False))
        spaced.append(replace(glyph, follows_space=False))
    texts = [glyph.text for glyph in spaced]
    letters = [text for text in texts if text[:1].isalpha()]
    could_be = not letters or bool(direction.RIGHT_TO_LEFT.search(letters[0] + letters[-1]))
    from_right = (is_from_right and could_be) or direction.is_right_to_left("".join(texts))
    return [spaced[at] for at in direction.logical_order(texts, from_right=from_right)]


def _glyphs(piece: Piece, characters: Characters) -> list[Piece]:
    return list(characters.letters(piece)) if len(piece.text) > 1 else [replace(piece)]


def _with_marks_on_letters(glyphs: Sequence[Piece]) -> list[Piece]:
    letters = sorted((it for it in glyphs if not _is_mark(it)), key=_centre)
    for mark in filter(_is_mark, glyphs) if letters else ():
        letter = min(letters, key=lambda it: abs(_centre(it) - _centre(mark)))
        letter.text += mark.text if letter.text else ""
    return letters or sorted(glyphs, key=_centre)


def _is_mark(glyph: Piece) -> bool:
    return bool(glyph.text) and all(map(unicodedata.combining, glyph.text))


def _centre(glyph: Piece) -> float:
    return (glyph.left + glyph.right) / 2
