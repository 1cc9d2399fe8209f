"""Hybrid search: BM25 and an exact vector scan, over one owner's searchable documents."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from uuid import UUID

from apps.providers.query import Query
from apps.retrieval import passages, ranking
from apps.retrieval.calibration import is_read
from apps.retrieval.relevance import term_weights
from apps.retrieval.text_search import match_text
from apps.retrieval.types import Method, Passage, Scope
from apps.retrieval.vector_search import nearest_chunks
from apps.retrieval.wording import search_text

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
) -> list[Passage]:
    subject = reworded(query, search_text(query.text))
    scope = Scope.of(user_id, document_ids)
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
    by_text = {} if method == Method.VECTOR else ranking.best_matches(matches.scores, wanted)
    near = {}
    if method != Method.TEXT:
        near = nearest_chunks(scope, query, limit=wanted, documents_wanted=limit, also=[*by_text])
    documents = by_text | {chunk: neighbour.document for chunk, neighbour in near.items()}
    closeness = {chunk: neighbour.closeness for chunk, neighbour in near.items()}
    share = _text_share(query, method, has_vectors=bool(near))
    scores = ranking.fuse(matches.scores.of([*documents]), closeness, share)
    best = dict(ranking.spread(scores, documents, repeat_discount)[:limit])
    found = [
        replace(passage, score=best[passage.chunk_id], closeness=closeness.get(passage.chunk_id))
        for passage in passages.load(scope, [*best])
    ]
    return Results(found, term_weights(matches.counts, matches.chunk_count), matches.chunk_count)


def _text_share(query: Query, method: Method, *, has_vectors: bool) -> float:
    if method == Method.VECTOR:
        return 0.0
    if not has_vectors:
        return 1.0
    return ranking.text_share(is_read=is_read(query))
