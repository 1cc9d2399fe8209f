"""Whether what search found bears on the question. Search always finds something.

The figures were chosen on the tuning half of `benchmarks.retrieval`.
"""

import math
from collections.abc import Iterable, Mapping
from statistics import fmean

from apps.language.terms import folded, identifiers
from apps.retrieval.search.indexing import passage_terms
from apps.retrieval.types import Passage

# The more passages a vault has, the better its best match by chance, so the bar rises.
_BAR_FOR_ONE_PASSAGE = 0.355
_RISE_FOR_TEN_TIMES_MORE = 0.075
_LOWEST_BAR, _HIGHEST_BAR = 0.37, 0.6
# A question on the asker's own affairs, or on documents they chose, is likelier to be answered.
_BAR_WHEN_EXPECTED = 0.8
_CERTAIN = 1.1


def coverage(held: Iterable[str], weights: Mapping[str, float]) -> float:
    """The share of the question that these terms cover."""
    return sum(weights[term] for term in weights.keys() & held)


def strength(covered: float, *closeness: float | None) -> float:
    """How well a passage matches, in its words and, where vectors could tell, in meaning."""
    return fmean([covered, *(value for value in closeness if value is not None)])


def bar(chunk_count: int, *, is_personal: bool, is_chosen: bool) -> float:
    """The least strength that counts as found."""
    if is_chosen:
        return _LOWEST_BAR * _BAR_WHEN_EXPECTED
    rising = _BAR_FOR_ONE_PASSAGE + _RISE_FOR_TEN_TIMES_MORE * math.log10(max(chunk_count, 1))
    bounded = min(max(rising, _LOWEST_BAR), _HIGHEST_BAR)
    return bounded * _BAR_WHEN_EXPECTED if is_personal else bounded


def lacks_the_code(question: str, passages: Iterable[Passage]) -> bool:
    """Another invoice is very like the one asked for, and no answer at all."""
    codes = [_compact(code) for code in identifiers(question) if not code.isdigit()]
    texts = (_compact(passage.title + passage.heading + passage.text) for passage in passages)
    return bool(codes) and not any(code in text for text in texts for code in codes)


def confidence(best_strength: float) -> float:
    return round(min(max(best_strength / _CERTAIN, 0.0), 1.0), 2)


def terms_of(passage: Passage) -> set[str]:
    return set(passage_terms(passage.title, passage.path, passage.heading, passage.text))


def _compact(text: str) -> str:
    return "".join(filter(str.isalnum, folded(text)))
