"""What a document calls itself."""

import re
from collections.abc import Sequence

from apps.formats.documents.types import Block, Kind

_LONGEST = 200
_TIMES_APPENDIX = 4
_PLACEHOLDER = re.compile(
    r"(untitled|unknown|new)?\W*(document|page|title|index|presentation)?\W*\d*", re.IGNORECASE
)


def stated(title: str) -> str:
    """Empty for what a program fills in by itself."""
    is_filler = _PLACEHOLDER.fullmatch(title) and not title.isdecimal()
    return "" if len(title) > _LONGEST or is_filler else title


def opening_heading(blocks: Sequence[Block]) -> str:
    """The first heading, if it heads the whole document and does not start halfway."""
    places = [at for at, block in enumerate(blocks) if block.kind == Kind.HEADING]
    if not places:
        return ""
    first, before = blocks[places[0]], _length(blocks[: places[0]])
    if before and (before > _LONGEST or first.level > 1):
        return ""
    sibling = next((at for at in places[1:] if blocks[at].level <= first.level), None)
    is_whole = sibling is None or _outweighs(blocks[places[0] : sibling], blocks[sibling:])
    return stated(first.text) if is_whole else ""


def _outweighs(section: Sequence[Block], rest: Sequence[Block]) -> bool:
    """A top heading is also a title over its own chapters, or with only an appendix after it."""
    if section[0].level > 1 or section[0].page or section[0].text[:1].isdigit():
        return False
    if len(section) == 1:
        is_chapter = (it.kind == Kind.HEADING and it.level == 1 for it in rest)
        return sum(is_chapter) > 1 and rest[1].kind != Kind.HEADING
    has_parts = any(block.kind == Kind.HEADING for block in section[1:])
    return has_parts and _length(section) > _TIMES_APPENDIX * _length(rest)


def _length(blocks: Sequence[Block]) -> int:
    return sum(len(block.text) for block in blocks)
