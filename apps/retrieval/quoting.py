"""Ranks the sentences of retrieved passages by how well they answer a question."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from apps.core.terms import ideographs, terms
from apps.providers.query import Query
from apps.retrieval import bm25, relevance, sentences
from apps.retrieval.calibration import scale_of, try_embedding
from apps.retrieval.types import Passage, Quote

_MOST_EMBEDDED = 24
_WORDING_WEIGHT = 0.6
_CLOSENESS_WEIGHT = 0.4


@dataclass(frozen=True)
class Ranked:
    quotes: list[Quote]
    evidence: list[relevance.Evidence]


def quotes_in(passage: Passage) -> list[Quote]:
    return [Quote(passage, start, end) for start, end in sentences.split(passage.text)]


def rank_sentences(
    query: Query, passages: Sequence[Passage], weights: Mapping[str, float]
) -> Ranked:
    """A sentence scores for its passage, its words and its meaning. Best first."""
    held = {q: {*terms(q.text), *ideographs(q.text)} for p in passages for q in quotes_in(p)}
    telling = _telling_terms(list(held.values()), weights)
    scores = {
        quote: quote.passage.score + _WORDING_WEIGHT * relevance.coverage(words, telling)
        for quote, words in held.items()
    }
    leading = sorted(scores, key=scores.__getitem__, reverse=True)[:_MOST_EMBEDDED]
    closeness = _closeness(query, leading)
    for quote, value in closeness.items():
        scores[quote] += _CLOSENESS_WEIGHT * max(value, 0.0)
    covered = {p: relevance.coverage(relevance.terms_of(p), weights) for p in passages}
    evidence = [
        relevance.Evidence(
            relevance.coverage(held[quote], weights),
            covered[quote.passage],
            closeness.get(quote),
            quote.passage.closeness,
        )
        for quote in leading
    ]
    best_first = sorted(scores, key=scores.__getitem__, reverse=True)
    return Ranked([replace(quote, score=scores[quote]) for quote in best_first], evidence)


def _telling_terms(held: list[set[str]], weights: Mapping[str, float]) -> dict[str, float]:
    """A term that most of these sentences hold does not help to choose among them."""
    counts = Counter(term for words in held for term in weights.keys() & words)
    return bm25.shares({term: counts[term] for term in weights}, len(held))


def _closeness(query: Query, quotes: list[Quote]) -> dict[Quote, float]:
    if not quotes or query.vector is None or (scale := scale_of(query.embedder)) is None:
        return {}
    vectors = try_embedding(query.embedder, [quote.text for quote in quotes])
    if vectors is None:
        return {}
    return dict(zip(quotes, map(scale.closeness, (vectors @ query.vector).tolist()), strict=True))
