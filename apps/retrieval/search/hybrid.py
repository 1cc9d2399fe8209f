"""Hybrid search: BM25 and an exact vector scan, over a scope's searchable documents."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from statistics import median
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from apps.language.own_documents.subject import search_text
from apps.providers.embedding.scale import is_read
from apps.providers.query import Query
from apps.retrieval.search import bm25, passages
from apps.retrieval.search.by_text import match_text
from apps.retrieval.search.by_vector import nearest_chunks
from apps.retrieval.types import Method, Passage, Scope

_TEXT_SHARE = 0.55
# For a query that the embedder cannot read, vectors do little more than break ties.
_TEXT_SHARE_WHEN_UNREAD = 0.9
_FEWEST_CANDIDATES = 40
# A list of results should show many documents, while research may need all of one.
_DISCOUNT_FOR_A_LIST = 0.7
_DISCOUNT_FOR_RESEARCH = 0.97


@dataclass(frozen=True)
class Results:
    passages: list[Passage] = field(default_factory=list)
    # Each term's share of the query, by rarity.
    weights: Mapping[str, float] = field(default_factory=dict)
    chunk_count: int = 0


def search(
    *,
    user_id: int,
    query: Query,
    limit: int,
    method: str = Method.HYBRID,
    document_ids: Iterable[UUID | str] | None = None,
    holder_ids: Iterable[int] = (),
    include_vault: bool = True,
) -> list[Passage]:
    subject = reworded(query, search_text(query.text))
    scope = Scope.of(user_id if include_vault else None, document_ids, holder_ids)
    return find(scope, subject, limit, Method(method), _DISCOUNT_FOR_A_LIST).passages


def reworded(query: Query, text: str) -> Query:
    return query if text == query.text else Query(text)


def find(
    scope: Scope,
    query: Query,
    limit: int,
    method: Method = Method.HYBRID,
    repeat_discount: float = _DISCOUNT_FOR_RESEARCH,
) -> Results:
    matches = match_text(scope, query.text)
    if matches is None:
        return Results()
    wanted = max(_FEWEST_CANDIDATES, 3 * limit)
    by_text = {} if method == Method.VECTOR else _best_matches(matches.scores, wanted)
    near = {}
    if method != Method.TEXT:
        near = nearest_chunks(scope, query, limit=wanted, documents_wanted=limit, also=[*by_text])
    documents = by_text | {chunk: neighbour.document for chunk, neighbour in near.items()}
    closeness = {chunk: neighbour.closeness for chunk, neighbour in near.items()}
    share = _text_share(query, method, has_vectors=bool(near))
    scores = _fuse(matches.scores.of([*documents]), closeness, share)
    best = dict(_spread(scores, documents, repeat_discount)[:limit])
    found = [
        replace(passage, score=best[passage.chunk_id], closeness=closeness.get(passage.chunk_id))
        for passage in passages.load(scope, [*best])
    ]
    return Results(
        found, bm25.term_weights(matches.counts, matches.chunk_count), matches.chunk_count
    )


def _text_share(query: Query, method: Method, *, has_vectors: bool) -> float:
    if method == Method.VECTOR:
        return 0.0
    if not has_vectors:
        return 1.0
    return _TEXT_SHARE if is_read(query) else _TEXT_SHARE_WHEN_UNREAD


def _fuse(
    by_text: Mapping[int, float], closeness: Mapping[int, float], share: float
) -> dict[int, float]:
    """Neither side is scaled by its rivals, so scores compare across searches and vault sizes."""
    # A chunk that awaits re-embedding is taken to be as close as the typical candidate.
    typical = median(closeness.values()) if closeness else 0.0
    return {
        chunk: share * score + (1 - share) * max(closeness.get(chunk, typical), 0.0)
        for chunk, score in by_text.items()
    }


def _best_matches(scores: bm25.Scores, limit: int) -> dict[int, Hashable]:
    """The best chunks and their documents. No one document can fill the list."""
    best = _top(scores, scores.values, limit)
    if len(scores.values) > limit and len(set(best.values())) * 2 < limit:
        order = np.lexsort((-scores.values, scores.documents))
        grouped = scores.documents[order]
        places = np.empty(len(order))
        places[order] = np.arange(len(order)) - np.searchsorted(grouped, grouped)
        best |= _top(scores, scores.values / (1 + places), limit)
    return best


def _spread(
    scores: Mapping[int, float], documents: Mapping[int, Hashable], discount: float
) -> list[tuple[int, float]]:
    """Best first, once each further passage of a document is discounted once more."""
    seen: Counter[Hashable] = Counter()
    discounted = {}
    for chunk, score in _best_first(scores):
        discounted[chunk] = score * discount ** seen[documents[chunk]]
        seen[documents[chunk]] += 1
    return _best_first(discounted)


def _top(scores: bm25.Scores, by: NDArray[np.float64], limit: int) -> dict[int, Hashable]:
    kept = np.argpartition(-by, limit)[:limit] if len(by) > limit else slice(None)
    return dict(zip(scores.chunks[kept].tolist(), scores.documents[kept].tolist(), strict=True))


def _best_first(scores: Mapping[int, float]) -> list[tuple[int, float]]:
    return sorted(scores.items(), key=lambda item: (-item[1], item[0]))
