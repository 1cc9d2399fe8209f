"""A claim beside the sentence of a source that it is most like."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from apps.encyclopedia.integrity.claims import is_substance, statements
from apps.language.words import Word, Words, read_words

_RUN = 3
_COPIED_SHARE = 0.8
_LONGEST_BARE_ANSWER = 4


def keys_of(words: Iterable[Word]) -> set[str]:
    return {word.key for word in words}


def substance_of(words: Iterable[Word]) -> Words:
    return tuple(filter(is_substance, words))


@dataclass(frozen=True)
class Source:
    sentences: tuple[Words, ...]

    @classmethod
    def of(cls, text: str) -> "Source":
        return cls(tuple(map(read_words, statements(text))) or ((),))

    @cached_property
    def keys(self) -> list[set[str]]:
        return [keys_of(sentence) for sentence in self.sentences]

    def has_sentence(self, words: Words) -> bool:
        wanted = [word.key for word in words]
        return any(wanted == [word.key for word in sentence] for sentence in self.sentences)

    def has(self, word: Word) -> bool:
        return any(word.key in keys for keys in self.keys)


@dataclass(frozen=True)
class Comparison:
    claim: Words
    source: Source
    question: Words
    # The sentence to compare with, where it is known.
    chosen: int | None = None

    @cached_property
    def position(self) -> int:
        if self.chosen is not None:
            return self.chosen
        wanted = keys_of(substance_of(self.claim)), self.subject, keys_of(self.claim)
        overlaps = [[len(keys & each) for each in wanted] for keys in self.source.keys]
        return overlaps.index(max(overlaps))

    @property
    def sentence(self) -> Words:
        return self.source.sentences[self.position]

    @cached_property
    def asked(self) -> set[str]:
        return keys_of(substance_of(self.question))

    @cached_property
    def news(self) -> Words:
        """What the claim adds to the question. All of it, if it only says yes."""
        substance = substance_of(self.claim)
        return tuple(word for word in substance if word.key not in self.asked) or substance

    @cached_property
    def subject(self) -> set[str]:
        """What the claim is about. A bare "800 euros" is about whatever was asked."""
        is_bare = len(self.news) <= _LONGEST_BARE_ANSWER
        return self.asked if is_bare else self.asked & keys_of(self.claim)

    @cached_property
    def copied(self) -> set[int]:
        """The positions of the claim that lie in a run of words taken from the sentence."""
        theirs = set(_runs(self.sentence))
        starts = (start for start, run in enumerate(_runs(self.claim)) if run in theirs)
        return {start + offset for start in starts for offset in range(_RUN)}

    @cached_property
    def is_quotation(self) -> bool:
        places = [at for at, word in enumerate(self.claim) if is_substance(word)]
        is_copied = len(self.copied.intersection(places)) >= _COPIED_SHARE * len(places)
        return is_copied and len(self.copied) > _LONGEST_BARE_ANSWER

    @cached_property
    def added(self) -> Words:
        """Words that the sentence lacks, or has fewer of."""
        return _surplus(self.claim, self.sentence)

    @cached_property
    def dropped(self) -> Words:
        used = keys_of(self.claim)
        return tuple(word for word in self.sentence if word.key not in used)


def _runs(words: Words) -> list[tuple[str, ...]]:
    keys = [word.key for word in words]
    return [tuple(keys[start : start + _RUN]) for start in range(len(keys) - _RUN + 1)]


def _surplus(words: Words, others: Words) -> Words:
    available = Counter(word.key for word in others)
    surplus = []
    for word in words:
        available[word.key] -= 1
        if available[word.key] < 0:
            surplus.append(word)
    return tuple(surplus)
