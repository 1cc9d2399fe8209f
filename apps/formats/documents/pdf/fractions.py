"""A fraction is drawn as two texts and a bar, which would read as two numbers."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import replace

from apps.formats.documents.layout.geometry import Box
from apps.formats.documents.pdf.characters import Piece
from apps.formats.documents.writing.equations import fraction

# In points.
_LONGEST_BAR = 200
_FURTHEST_BASELINE = 25
_MOST_BARS = 500


def with_fractions(pieces: Sequence[Piece], rules: Sequence[Box]) -> list[Piece]:
    bars = [rule for rule in rules if rule.height < rule.width < _LONGEST_BAR]
    if not 0 < len(bars) <= _MOST_BARS:
        return list(pieces)
    shown = sorted((it for it in pieces if it.text), key=lambda it: it.style.baseline)
    baselines = [piece.style.baseline for piece in shown]
    changed: dict[int, Piece | None] = {}
    for bar in bars:
        first, last = (bisect(baselines, bar.middle + it * _FURTHEST_BASELINE) for it in (-1, 1))
        changed |= _read(bar, shown[first:last])
    return [kept for piece in pieces if (kept := changed.get(id(piece), piece))]


def _read(bar: Box, near: Sequence[Piece]) -> dict[int, Piece | None]:
    """By their ids, what the fraction's pieces become."""
    # The rule over a column's total has no line of text that runs up to it.
    beside = next((piece for piece in near if _runs_into(piece, bar)), None)
    if beside is None:
        return {}
    within = [it for it in near if bar.left - 1 < it.left and it.right < bar.right + 1]
    within.sort(key=lambda piece: piece.left)
    above = [it for it in within if 0 < bar.middle - it.style.baseline < 0.8 * it.style.size]
    below = [it for it in within if 0.4 < (it.style.baseline - bar.middle) / it.style.size < 1.4]
    if not (above and below):
        return {}
    text = fraction(_text(above), _text(below))
    # Apart from a whole number before it.
    whole = replace(above[0], text=f" {text}", left=bar.left, right=bar.right, style=beside.style)
    return {**dict.fromkeys(map(id, above + below)), id(above[0]): whole}


def _runs_into(piece: Piece, bar: Box) -> bool:
    size = piece.style.size
    gap = max(bar.left - piece.right, piece.left - bar.right)
    return -1 < gap < size and 0.15 < (piece.style.baseline - bar.middle) / size < 0.5


def _text(pieces: Sequence[Piece]) -> str:
    largest = max(piece.style.size for piece in pieces)
    main = next(piece.style for piece in pieces if piece.style.size == largest)
    text = ""
    for piece in pieces:
        rise = (main.baseline - piece.style.baseline) / main.size
        text += (
            "^" if rise > 0.15 else "_" if rise < -0.08 else " " * piece.follows_space
        ) + piece.text
    return text.strip()
