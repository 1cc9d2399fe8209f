"""Ranks the sentences of retrieved passages by how well they answer a question."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from apps.core.terms import index_terms
from apps.providers.query import Query
from apps.retrieval import bm25, relevance, sentences
from apps.retrieval.calibration import closeness_to
from apps.retrieval.types import Passage, Quote

_MOST_EMBEDDED = 12
_WORDING_WEIGHT = 0.6
_CLOSENESS_WEIGHT = 0.4


def quotes_in(passage: Passage) -> list[Quote]:
    return [Quote(passage, start, end) for start, end in sentences.split(passage.text)]


def rank_sentences(
    query: Query, passages: Sequence[Passage], weights: Mapping[str, float]
) -> list[Quote]:
    """A sentence scores for its passage, its words and its meaning. Best first."""
    by_wording = _best_first(_scored_by_wording(passages, weights))
    leading, others = by_wording[:_MOST_EMBEDDED], by_wording[_MOST_EMBEDDED:]
    closeness = closeness_to(query, [quote.text for quote in leading])
    if closeness is None:
        return by_wording
    rescored = [
        replace(quote, closeness=value, score=quote.score + _CLOSENESS_WEIGHT * max(value, 0.0))
        for quote, value in zip(leading, closeness, strict=True)
    ]
    return _best_first(rescored + others)


def _scored_by_wording(passages: Sequence[Passage], weights: Mapping[str, float]) -> list[Quote]:
    quotes = [quote for passage in passages for quote in quotes_in(passage)]
    held = [weights.keys() & index_terms(quote.text) for quote in quotes]
    # A term that most of these sentences hold does not help to choose among them.
    counts = Counter(term for words in held for term in words)
    telling = bm25.shares({term: counts[term] for term in weights}, len(quotes))
    return [
        replace(q, score=q.passage.score + _WORDING_WEIGHT * relevance.coverage(words, telling))
        for q, words in zip(quotes, held, strict=True)
    ]


def _best_first(quotes: list[Quote]) -> list[Quote]:
    return sorted(quotes, key=lambda quote: -quote.score)
