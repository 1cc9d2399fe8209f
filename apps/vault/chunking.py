"""Cuts text into passages: a paragraph each where possible, and whole sentences where not."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Protocol

from semantic_text_splitter import TextSplitter

from apps.core.text import one_line
from apps.formats.documents.types import CELL_SEPARATOR, Block, Kind, fenced, paragraphs_of
from apps.language.citations import HEADING_SEPARATOR

# A wider window is not used, since a long passage blurs both search and citations.
_MOST_TOKENS = 256
_SPECIAL_TOKENS = 2
# A longer one is a paragraph in a heading's style.
LONGEST_HEADING = 200
# Shorter paragraphs say too little alone and join what follows.
_FEWEST_CHARACTERS = 160
# Bounds text that a tokenizer counts as next to nothing, such as one endless word.
_MOST_CHARACTERS = 2000
_CHARACTERS_COUNTED_AT_ONCE = 20_000

_PARAGRAPH_BREAK = re.compile(r"\n\s*\n")


class Window(Protocol):
    @property
    def max_tokens(self) -> int: ...

    def count_tokens(self, text: str) -> int: ...


@dataclass(frozen=True)
class Passage:
    text: str
    page: int | None = None
    # The headings that it stands under, outermost first.
    heading: str = ""


def split(blocks: Iterable[Block], title: str, window: Window) -> list[Passage]:
    """Each passage fits the window after its `lead_of`, and lies in one section and on one page."""
    passages = []
    for (headings, page), placed in groupby(_placed(blocks), key=lambda it: (it[0], it[1].page)):
        heading = HEADING_SEPARATOR.join(headings[1:] if headings[:1] == (title,) else headings)
        taken = window.count_tokens(lead_of(title, heading, window)) + _SPECIAL_TOKENS
        texts = _texts([block for _, block in placed], _size(window) - taken, window)
        passages += [Passage(text, page, heading) for text in texts]
    return passages


def lead_of(title: str, heading: str, window: Window) -> str:
    """What is embedded before a passage, so that "its rent" is known to be the lease's."""
    title = title.replace("_", " ")
    while title and window.count_tokens(title) > _size(window) // 4:
        title = title[: len(title) * 3 // 4]
    while heading and window.count_tokens(heading) > _size(window) // 6:
        heading = heading[len(heading) // 4 + 1 :]
    return HEADING_SEPARATOR.join(filter(None, [title, heading])) + "\n"


def _placed(blocks: Iterable[Block]) -> Iterator[tuple[tuple[str, ...], Block]]:
    """Each block under its headings. A heading with nothing under it is itself the text."""
    above: list[Block] = []
    for block, following in pairwise([*blocks, Block("", Kind.HEADING, 0)]):
        if block.kind == Kind.HEADING:
            above = [heading for heading in above if heading.level < block.level]
        headings = tuple(one_line(heading.text) for heading in above if heading.text)
        is_bare = following.kind == Kind.HEADING and following.level <= block.level
        if block.kind == Kind.NOTE:
            yield (*headings, block.label), Block(block.text, page=block.page)
        elif block.kind != Kind.HEADING:
            yield headings, block
        elif is_bare or len(block.text) > LONGEST_HEADING:
            yield headings, Block(block.text, page=block.page)
        else:
            above.append(block)


def _texts(blocks: list[Block], budget: int, window: Window) -> Iterator[str]:
    paragraphs: list[str] = []
    for is_code, run in groupby(blocks, key=lambda block: block.kind == Kind.CODE):
        if is_code:
            paragraphs += [part for block in run for part in _code(block.text, budget, window)]
        else:
            paragraphs += _PARAGRAPH_BREAK.split("\n\n".join(paragraphs_of(run)))
    for group in _grouped(filter(None, map(str.strip, paragraphs))):
        whole = "\n\n".join(group)
        # Cutting the group as prose could cut inside its code.
        is_cut_apart = any(it.startswith("```") for it in group) and not _fits(
            whole, budget, window
        )
        for text in group if is_cut_apart else [whole]:
            yield from _fitted(text, budget, window)


def _code(code: str, budget: int, window: Window) -> Iterator[str]:
    """Fenced parts that keep their indentation."""
    lines = code.split("\n")
    if len(lines) == 1 or _fits(fenced(code), budget, window):
        yield fenced(code)
        return
    for half in (lines[: len(lines) // 2], lines[len(lines) // 2 :]):
        if text := "\n".join(half).strip("\n"):
            yield from _code(text, budget, window)


def _size(window: Window) -> int:
    return min(window.max_tokens, _MOST_TOKENS)


def _grouped(paragraphs: Iterable[str]) -> Iterator[list[str]]:
    group: list[str] = []
    for paragraph in paragraphs:
        if sum(map(len, group)) >= _FEWEST_CHARACTERS and not group[-1].endswith(":"):
            yield group
            group = []
        group.append(paragraph)
    if group:
        yield group


def _fits(text: str, budget: int, window: Window) -> bool:
    return len(text) <= _MOST_CHARACTERS and window.count_tokens(text) <= budget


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
