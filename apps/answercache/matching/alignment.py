"""Pairs up the words of two questions, and keeps what is left over on each side."""

from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property

from apps.language import lexicon
from apps.language.words import Kind, Word, Words, read_words, text_at

_JOINABLE = frozenset({Kind.CONTENT, Kind.LIGHT, Kind.GRAMMAR})


@dataclass(frozen=True)
class Side:
    """One question, seen against the other."""

    words: Words
    partners: dict[int, int]
    other_keys: frozenset[str]

    @cached_property
    def extra_positions(self) -> list[int]:
        """Where the meaningful words are that the other question lacks."""
        return [
            position
            for position, word in enumerate(self.words)
            if word.has_meaning and word.key not in self.other_keys
        ]

    def extra(self, *kinds: Kind) -> list[Word]:
        words = (self.words[position] for position in self.extra_positions)
        return [word for word in words if not kinds or word.kind in kinds]

    def text_at(self, position: int) -> str:
        return text_at(self.words, position)


@dataclass(frozen=True)
class Alignment:
    cached: Side
    asked: Side

    @property
    def sides(self) -> tuple[Side, Side]:
        return self.cached, self.asked

    @property
    def most_unpaired(self) -> int:
        """Words of any kind, on the side that has more."""
        return max(len(side.words) - len(side.partners) for side in self.sides)

    @property
    def both_ways(self) -> tuple[tuple[Side, Side], tuple[Side, Side]]:
        return (self.cached, self.asked), (self.asked, self.cached)


def align(cached: str, asked: str) -> Alignment:
    left, right = read_words(cached), read_words(asked)
    left, right = _with_compounds_joined(left, right), _with_compounds_joined(right, left)
    left_keys, right_keys = [word.key for word in left], [word.key for word in right]
    partners = _partners(left_keys, right_keys)
    return Alignment(
        cached=Side(left, partners, frozenset(right_keys)),
        asked=Side(right, {there: here for here, there in partners.items()}, frozenset(left_keys)),
    )


def _with_compounds_joined(words: Words, others: Words) -> Words:
    """Reads "cut off" as one word when the other question has "cutoff"."""
    compounds = {word.key for word in others if word.has_meaning} - {word.key for word in words}
    joined: list[Word] = []
    for word in words:
        if joined and (compound := _compound(joined[-1], word)) and compound.key in compounds:
            joined[-1] = compound
        else:
            joined.append(word)
    return tuple(joined)


def _compound(first: Word, second: Word) -> Word | None:
    # A short first part would make "in valid" read as "invalid", and "a typical" as "atypical".
    if not (first.has_meaning and first.kind in _JOINABLE and second.kind in _JOINABLE):
        return None
    if second.text == "'s":
        return None
    text = first.text + second.text
    return replace(first, text=text, key=lexicon.key_of(text), kind=Kind.CONTENT, end=second.end)


def _partners(left: list[str], right: list[str]) -> dict[int, int]:
    """Shared runs pair up first, so that a repeated word finds the copy in its own phrase."""
    blocks = SequenceMatcher(None, left, right, autojunk=False).get_matching_blocks()
    partners = {block.a + step: block.b + step for block in blocks for step in range(block.size)}
    free = sorted(set(range(len(right))) - set(partners.values()))
    for here, key in enumerate(left):
        if here not in partners:
            there = next((position for position in free if right[position] == key), None)
            if there is not None:
                partners[here] = there
                free.remove(there)
    return dict(sorted(partners.items()))
