"""Finds where a table's cells begin when they stand too close for the gap alone to show it."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from apps.formats.documents.layout.table import is_figure
from apps.formats.documents.pdf.characters import Piece

# In sizes of type: about two spaces.
_NARROWEST_GUTTER = 0.5
_LINES_AROUND = 3
_STEPS_TO_A_POINT = 3


def cell_starts(lines: Sequence[Sequence[Piece]]) -> set[int]:
    """The `start` of each piece at an edge that neighbouring lines leave room before."""
    lefts: dict[int, set[int]] = defaultdict(set)
    rights: dict[int, set[int]] = defaultdict(set)
    for number, line in enumerate(lines):
        for last, piece in pairwise(line):
            is_apart = piece.left - last.right > _NARROWEST_GUTTER * piece.style.size
            if is_apart and not piece.style.is_monospaced:
                lefts[_edge(piece.left)].add(number)
                if is_figure(piece.text):
                    rights[_edge(piece.right)].add(number)
    starts = set()
    for number, line in enumerate(lines) if lefts else ():
        near = set(range(number - _LINES_AROUND, number + _LINES_AROUND + 1))
        for last, piece in pairwise(line):
            is_apart = piece.left - last.right > _NARROWEST_GUTTER * piece.style.size
            edges = [lefts.get(_edge(piece.left)), rights.get(_edge(last.right))]
            edges.append(rights.get(_edge(piece.right)) if is_apart else None)
            if piece.follows_space and any(it and len(it & near) > 1 for it in edges):
                starts.add(piece.start)
    return starts


def _edge(position: float) -> int:
    return round(position * _STEPS_TO_A_POINT)
