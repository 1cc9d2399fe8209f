"""Cuts a text into slices, each of which can be chunked without the others."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from apps.formats.documents import pieces
from apps.formats.documents.types import Block, Kind
from apps.vault.chunking import LONGEST_HEADING

# A second or two of embedding on two cores, which is as long as another owner's turn waits.
SLICE_BYTES = 24 * 1024
# A text up to this long is indexed in one piece.
WHOLE_BYTES = 4 * SLICE_BYTES
# However short a block is, it may become a chunk.
_LEAST_BYTES = 100


@dataclass(frozen=True)
class Part:
    # With what sets it off from the text before it.
    text: str
    # They open with the headings that it stands under.
    blocks: list[Block]


def parts_of(blocks: Iterable[Block]) -> Iterator[Part]:
    """The blocks are already in pieces."""
    above: list[Block] = []
    before: Block | None = None
    for run in map(pieces.rejoined, _runs(blocks)):
        opening, texts = [*_still_above(above, run[0]), _standing_alone(run[0])], []
        for block in run:
            above = _still_above(above, block)
            if block.kind == Kind.HEADING and len(block.text) <= LONGEST_HEADING:
                above = [*above, block]
            if block.text:
                texts.append(_written_after(before, block))
                before = block
        yield Part("".join(texts), [*opening, *run[1:]])


def load_of(block: Block) -> int:
    return max(len(block.text.encode()), _LEAST_BYTES)


def _runs(blocks: Iterable[Block]) -> Iterator[list[Block]]:
    run: list[Block] = []
    load = 0
    for block in blocks:
        if load >= SLICE_BYTES and (load >= 2 * SLICE_BYTES or not _leads_into(run[-1], block)):
            yield run
            run, load = [], 0
        run.append(block)
        load += load_of(block)
    if run:
        yield run


def _leads_into(block: Block, following: Block) -> bool:
    if block.kind == Kind.HEADING:
        return following.kind != Kind.HEADING or following.level > block.level
    return block.text.endswith(":")


def _still_above(above: list[Block], block: Block) -> list[Block]:
    return [it for it in above if it.level < block.level] if block.kind == Kind.HEADING else above


def _standing_alone(block: Block) -> Block:
    """The rest of a block does not repeat its label or marks, but code needs its fences."""
    if not block.continues:
        return block
    if block.kind == Kind.CODE:
        return Block(block.text.strip("\n"), Kind.CODE, page=block.page)
    return Block(block.text, page=block.page)


def _written_after(before: Block | None, block: Block) -> str:
    """What the block adds to `Extracted.text`."""
    if block.continues and block.kind != Kind.CODE:
        return block.text
    joint = "" if not before else "\n" if before.kind == block.kind == Kind.ITEM else "\n\n"
    return joint + _standing_alone(block).written
