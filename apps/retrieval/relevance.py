"""Whether what search found bears on the question. Search always finds something."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from apps.core.terms import terms
from apps.retrieval import titles
from apps.retrieval.types import Passage

# Chosen on the tuning half of `benchmarks.retrieval`.
_FOUND = 0.55
# A question about the asker's own affairs is far likelier to be answered by their documents.
_FOUND_WHEN_EXPECTED = 0.3
_FOUND_BY_WORDS_ALONE = 0.45
_CERTAIN = 1.1


@dataclass(frozen=True)
class Evidence:
    """How well one sentence and its passage match. Closeness is None without usable vectors."""

    sentence_coverage: float
    passage_coverage: float
    sentence_closeness: float | None
    passage_closeness: float | None

    @property
    def strength(self) -> float:
        wording = (self.sentence_coverage + self.passage_coverage) / 2
        if self.sentence_closeness is None or self.passage_closeness is None:
            return wording * _FOUND / _FOUND_BY_WORDS_ALONE
        return (wording + (self.sentence_closeness + self.passage_closeness) / 2) / 2


def is_found(strength: float, *, is_expected: bool) -> bool:
    return strength >= (_FOUND_WHEN_EXPECTED if is_expected else _FOUND)


def confidence(strength: float) -> float:
    return round(min(max(strength / _CERTAIN, 0.0), 1.0), 2)


def coverage(held: Iterable[str], weights: Mapping[str, float]) -> float:
    """The share of the question that these terms cover."""
    return sum(weights[term] for term in weights.keys() & held)


def terms_of(passage: Passage) -> set[str]:
    return set(terms(f"{titles.plain(passage.title)}\n{passage.text}"))
