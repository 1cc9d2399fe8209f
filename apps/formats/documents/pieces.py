"""A block may be as long as its file, so it travels in pieces that can be joined again."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from apps.formats.documents.types import Block

PIECE_CHARACTERS = 8000

# Each with how much of it stays before the cut.
_BREAKS = {"\n\n": 0, "\n": 0, ". ": 1, "。": 1, " ": 0}


def in_pieces(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        start = 0
        while len(block.text) - start > PIECE_CHARACTERS:
            end = best_break(block.text, start + PIECE_CHARACTERS // 2, start + PIECE_CHARACTERS)
            yield _piece(block, start, end)
            start = end
        yield _piece(block, start, len(block.text)) if start else block


def rejoined(pieces: Iterable[Block]) -> list[Block]:
    runs: list[list[Block]] = []
    for piece in pieces:
        if not (piece.continues and runs):
            runs.append([])
        runs[-1].append(piece)
    return [replace(run[0], text="".join(piece.text for piece in run)) for run in runs]


def best_break(text: str, earliest: int, latest: int) -> int:
    """Between paragraphs if possible, else between lines, sentences or words."""
    for mark, kept in _BREAKS.items():
        if (found := text.rfind(mark, earliest, latest)) >= 0:
            return found + kept
    return latest


def _piece(block: Block, start: int, end: int) -> Block:
    return replace(block, text=block.text[start:end], continues=block.continues or start > 0)
