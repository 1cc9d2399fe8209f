"""A text that claims are checked against, and the sentences of it that bear on each."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from apps.encyclopedia.integrity.claims import statements, substance_of
from apps.language.citations import strip_markers
from apps.language.words import Words, read_words

CLAUSE_END = re.compile(r";\s|,\s(?:and|but)\s")
_PRONOUN = re.compile(r"(?:He|She|It|They|His|Her|Its|Their|This|These)\b")
_NEAREST = 3


@dataclass(frozen=True)
class Sentence:
    place: int
    text: str
    words: Words

    @cached_property
    def keys(self) -> list[str]:
        return keys_of(self.words)

    @cached_property
    def substance(self) -> set[str]:
        return substance_of(self.words)


def keys_of(words: Words) -> list[str]:
    return [word.key for word in words]


class Source:
    def __init__(self, text: str) -> None:
        found = statements(strip_markers(text))
        self.sentences = [Sentence(at, each, read_words(each)) for at, each in enumerate(found)]
        self._uses = Counter(key for sentence in self.sentences for key in sentence.substance)

    def says(self, words: Words) -> bool:
        """Whether they are a whole sentence of it, or a whole clause."""
        return tuple(keys_of(words)) in self._quotable

    def has_run(self, keys: list[str]) -> bool:
        return any(
            sentence.keys[start : start + len(keys)] == keys
            for sentence in self.sentences
            if keys[0] in sentence.keys
            for start in range(len(sentence.keys))
        )

    def around(self, sentence: Sentence) -> set[str]:
        """With the sentences beside it, since a heading or a pronoun may join them."""
        beside = self.sentences[max(sentence.place - 1, 0) : sentence.place + 2]
        return {key for each in beside for key in each.substance}

    def with_subject(self, sentence: Sentence) -> list[Sentence]:
        """After the sentence before it, if it opens with a pronoun."""
        refers_back = sentence.place > 0 and _PRONOUN.match(sentence.text)
        return [self.sentences[sentence.place - 1], sentence] if refers_back else [sentence]

    def has(self, key: str) -> bool:
        return key in self._uses

    def nearest(self, keys: set[str]) -> list[Sentence]:
        """The best sentence first, and then those that add most of what is still lacking."""
        found: list[Sentence] = []
        lacking, others = set(keys), list(self.sentences)
        while others and len(found) < _NEAREST:
            best = max(others, key=lambda it: self.weight(it, keys) + 2 * self.weight(it, lacking))
            found.append(best)
            others.remove(best)
            lacking -= best.substance
        return found

    def weight(self, sentence: Sentence, keys: set[str]) -> float:
        """Of the keys that it has. A rare one counts for more."""
        size = len(self.sentences)
        return math.fsum(math.log(1 + size / self._uses[key]) for key in sentence.substance & keys)

    @cached_property
    def _quotable(self) -> set[tuple[str, ...]]:
        texts = (part for it in self.sentences for part in (it.text, *CLAUSE_END.split(it.text)))
        return {tuple(keys_of(read_words(text))) for text in texts}
