"""Cuts text into passages: a paragraph each where possible, and whole sentences where not."""

import math
import re
from collections.abc import Iterable, Iterator
from typing import Protocol

from semantic_text_splitter import TextSplitter

from apps.formats.documents.types import CELL_SEPARATOR, Section

# A wider window is not used, since a long passage blurs both search and citations.
_MOST_TOKENS = 256
_SPECIAL_TOKENS = 2
# Shorter paragraphs, such as headings, say too little alone and join what follows.
_FEWEST_CHARACTERS = 160
# Bounds text that a tokenizer counts as next to nothing, such as one endless word.
_MOST_CHARACTERS = 2000
_CHARACTERS_COUNTED_AT_ONCE = 20_000

_PARAGRAPH_BREAK = re.compile(r"\n\s*\n")
_MARKDOWN_HEADING = re.compile(r"#{1,6} ")


class Window(Protocol):
    @property
    def max_tokens(self) -> int: ...

    def count_tokens(self, text: str) -> int: ...


def split(sections: Iterable[Section], title: str, window: Window) -> list[Section]:
    """Each passage fits the window after `heading_of(title)`, and lies within one section."""
    budget = _size(window) - window.count_tokens(heading_of(title, window)) - _SPECIAL_TOKENS
    return [
        Section(passage, section.page)
        for section in sections
        for paragraphs in _grouped(section.text)
        for passage in _fitted("\n\n".join(paragraphs), budget, window)
    ]


def heading_of(title: str, window: Window) -> str:
    """What is embedded before each passage, so that "its rent" is known to be the lease's."""
    title = title.replace("_", " ")
    while title and window.count_tokens(title) > _size(window) // 4:
        title = title[: len(title) * 3 // 4]
    return f"{title}\n"


def _size(window: Window) -> int:
    return min(window.max_tokens, _MOST_TOKENS)


def _grouped(text: str) -> Iterator[list[str]]:
    group: list[str] = []
    for paragraph in filter(None, map(str.strip, _PARAGRAPH_BREAK.split(text))):
        if group and _is_complete(group, paragraph):
            yield group
            group = []
        group.append(paragraph)
    if group:
        yield group


def _is_complete(group: list[str], following: str) -> bool:
    if sum(map(len, group)) >= _FEWEST_CHARACTERS:
        return not _MARKDOWN_HEADING.match(group[-1]) or len(group[-1]) >= _FEWEST_CHARACTERS
    return bool(_MARKDOWN_HEADING.match(following)) and not _MARKDOWN_HEADING.match(group[-1])


def _fitted(text: str, budget: int, window: Window) -> Iterator[str]:
    sample = text[:_CHARACTERS_COUNTED_AT_ONCE]
    tokens = max(1, window.count_tokens(sample))
    if len(text) == 1 or (tokens <= budget and len(text) <= _MOST_CHARACTERS):
        yield text
        return
    longest = max(1, min(_MOST_CHARACTERS, len(sample) * budget // tokens, len(text) - 1))
    for piece in _pieces(text, longest):
        yield from _fitted(piece, budget, window)


def _pieces(text: str, longest: int) -> Iterator[str]:
    """Pieces of about one length, so that no stub of a last sentence is left over."""
    even = len(text) // math.ceil(len(text) / longest)
    splitter = TextSplitter((even, longest))
    for start, piece in splitter.chunk_indices(_with_real_breaks_only(text)):
        if original := text[start : start + len(piece)].strip():
            yield original


def _with_real_breaks_only(text: str) -> str:
    """The splitter prefers any line end to a sentence's, so hide the ends that mean nothing."""
    lines = text.split("\n")
    continued = sum(line.lstrip()[:1].islower() for line in lines[1:])
    if continued >= len(lines) / 4 and CELL_SEPARATOR not in text:
        return text.replace("\n", " ")
    return text.replace("\n\n", "  ")
