"""What a document calls itself."""

import re
from collections.abc import Sequence

from apps.formats.documents.types import Block, Kind

_LONGEST = 200
_PLACEHOLDER = re.compile(
    r"(untitled|unknown|new)?\W*(document|page|title|index|presentation)?\W*\d*", re.IGNORECASE
)


def stated(title: str) -> str:
    """Empty for what a program fills in by itself."""
    is_filler = _PLACEHOLDER.fullmatch(title) and not title.isdecimal()
    return "" if len(title) > _LONGEST or is_filler else title


def opening_heading(blocks: Sequence[Block]) -> str:
    """The first heading, if all the others stand under it and it does not start halfway."""
    headings = [block for block in blocks if block.kind == Kind.HEADING and block.text]
    if not headings or any(other.level <= headings[0].level for other in headings[1:]):
        return ""
    before = sum(len(block.text) for block in blocks[: blocks.index(headings[0])])
    is_opening = not before or (before <= _LONGEST and headings[0].level == 1)
    return stated(headings[0].text) if is_opening else ""
