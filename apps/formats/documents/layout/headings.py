"""Tells headings by the outline or by their type, and the title among them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from apps.formats.documents.layout.geometry import Page
from apps.formats.documents.layout.paragraphs import BULLETS, Paragraph
from apps.formats.documents.types import Block, Kind

_LONGEST = 150
_LONGEST_BOLD = 80
_DEEPEST = 6
_LARGER = 1.14
_BLOCKS_BEFORE_TITLE = 3
_SECTION_NUMBER = re.compile(
    r"(?i)(?:(?:chapter|part|section|appendix) \w{1,4}|\d{1,2}(\.\d+)*)\b[.:]? ?"
)
_WORD = re.compile(r"[^\W\d_]{2}")
_SECTION_NAMES = {"abstract", "contents", "introduction", "summary", "tableofcontents"}


class Rank(NamedTuple):
    """Sorts from the outermost heading to the innermost."""

    smallness: float
    is_light: bool
    depth: int


def rank_of(paragraph: Paragraph, page: Page, size: float, *, bold_is_rare: bool) -> Rank | None:
    """None if it is no heading. `size` is that of the document's ordinary text."""
    text, lines = paragraph.text, paragraph.lines
    if len(text) > _LONGEST or len(lines) > 3 or lines[0].note or not _WORD.search(text):
        return None
    number = _SECTION_NUMBER.match(text)
    is_bold = all(line.is_bold for line in lines)
    rank = Rank(-lines[0].size, not is_bold, number[0].rstrip(". ").count(".") if number else 0)
    names = {key_of(text), key_of(text[number.end() if number else 0 :])}
    for title, level in page.outline.items():
        if title in names:
            return rank._replace(depth=level - 1)
    is_text = text[-1] in ".,;。" or text[0] in BULLETS or text[0].islower()
    if page.is_scanned or is_text or any(line.has_gaps or line.is_field for line in lines):
        return None
    is_label = ":" in text or len(text) > _LONGEST_BOLD or len(lines) > 1
    stands_out = is_bold and bold_is_rare and lines[0].size >= size and not is_label
    return rank if stands_out or lines[0].size >= _LARGER * size else None


def key_of(title: str) -> str:
    return "".join(filter(str.isalnum, title.casefold()))


def with_levels(ranked: Sequence[tuple[Block, Rank | None]]) -> Iterator[Block]:
    """A line in large type with nothing under it, such as an author's name, is only text."""
    above: list[Rank] = []
    for (block, rank), (_, below) in pairwise([*ranked, (Block(""), None)]):
        if not rank:
            yield block
        elif below and below <= rank:
            yield replace(block, kind=Kind.PARAGRAPH)
        else:
            above = [*(it for it in above if it < rank), rank]
            yield replace(block, level=min(len(above), _DEEPEST))


def title_of(ranked: Sequence[tuple[Block, Rank | None]], size: float, stated: str) -> str:
    """The title that the file states, if its first page shows it too, or else an opening heading
    in larger type than any other.
    """
    opening = ranked[:_BLOCKS_BEFORE_TITLE]
    for block, rank in opening:
        if rank and key_of(stated) == key_of(block.text):
            return block.text
    for block, rank in opening:
        is_section = _SECTION_NUMBER.match(block.text) or key_of(block.text) in _SECTION_NAMES
        if rank and not is_section and -rank.smallness >= _LARGER * size:
            rivals = sum(bool(it and it.smallness <= rank.smallness) for _, it in ranked)
            if rivals == 1:
                return block.text
    return ""
