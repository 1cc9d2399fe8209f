"""Finds a cited passage, or what has taken its place, in a document's new text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

from apps.core.text import one_line

_NEIGHBOURING_CHARACTERS = 40
# How many chunks to either side of the likeliest one a passage may reach.
_REACH = 3
_LEAST_LIKENESS = 0.2
# As much as `_LEAST_LIKENESS`, so that a section that was rewritten whole is still found.
_SAME_HEADING = 0.2
_SHORTEST_PHRASE = 6
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n")
_WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class Piece:
    """A chunk, or a passage with the words on either side of it."""

    text: str
    heading: str = ""
    before: str = ""
    after: str = ""

    @cached_property
    def words(self) -> list[str]:
        return _WORD.findall(self.text.lower())

    @cached_property
    def features(self) -> set[object]:
        return {*self.words, *pairwise(self.words)}

    @cached_property
    def phrases(self) -> set[tuple[str, ...]]:
        starts = range(len(self.words) - _SHORTEST_PHRASE + 1)
        return {tuple(self.words[at : at + _SHORTEST_PHRASE]) for at in starts}


@dataclass(frozen=True)
class Found:
    # The index of the chunk in which it begins.
    at: int
    piece: Piece
    is_same: bool


def locate(old: Piece, chunks: Sequence[Piece]) -> Found | None:
    """None if nothing like it is left. Under another heading, the same words are a change."""
    for at, chunk in enumerate(chunks):
        if (chunk.text, chunk.heading) == (old.text, old.heading):
            return Found(at, joined(chunks, at, at), is_same=True)
    best = max(range(len(chunks)), key=lambda at: _likeness(old, chunks[at]), default=None)
    if best is None or _likeness(old, chunks[best]) < _LEAST_LIKENESS:
        return None
    heading = chunks[best].heading
    reach = range(max(best - _REACH, 0), min(best + _REACH + 1, len(chunks)))
    near = [at for at in reach if chunks[at].heading == heading]
    if heading == old.heading and (found := _word_for_word(old, chunks, near)):
        return found
    only_elsewhere = old.phrases - chunks[best].phrases
    parts = [at for at in near if at == best or chunks[at].phrases & only_elsewhere]
    return Found(parts[0], joined(chunks, parts[0], parts[-1]), is_same=False)


def joined(chunks: Sequence[Piece], first: int, last: int) -> Piece:
    text = "\n\n".join(chunk.text for chunk in chunks[first : last + 1])
    before = chunks[first - 1].text if first else ""
    after = chunks[last + 1].text if last + 1 < len(chunks) else ""
    return _between(before, text, after, chunks[first].heading)


def _between(before: str, text: str, after: str, heading: str) -> Piece:
    kept = _NEIGHBOURING_CHARACTERS
    return Piece(text, heading, one_line(before)[-kept:].strip(), one_line(after)[:kept].strip())


def _likeness(old: Piece, chunk: Piece) -> float:
    """The share of the passage that the chunk holds."""
    shared = len(old.features & chunk.features) / max(len(old.features), 1)
    return shared + _SAME_HEADING * bool(old.heading and old.heading == chunk.heading)


def _word_for_word(old: Piece, chunks: Sequence[Piece], near: Sequence[int]) -> Found | None:
    """Words that were added to its own paragraph may qualify it, so they are a change."""
    paragraphs = [
        (at, one_line(text)) for at in near for text in _PARAGRAPH_BREAK.split(chunks[at].text)
    ]
    whole, wanted = " ".join(text for _, text in paragraphs), one_line(old.text)
    starts = [0, *accumulate(len(text) + 1 for _, text in paragraphs)]
    for found in re.finditer(f"(?={re.escape(wanted)})", whole):
        start, end = found.start(), found.start() + len(wanted)
        here = _between(whole[:start], old.text, whole[end:], old.heading)
        opens = start in starts or _agree(here.before[::-1], old.before[::-1])
        closes = end + 1 in starts or _agree(here.after, old.after)
        if opens and closes:
            at, _ = paragraphs[sum(each <= start for each in starts) - 1]
            return Found(at, here, is_same=True)
    return None


def _agree(one: str, other: str) -> bool:
    return bool(one and other) and (one.startswith(other) or other.startswith(one))
