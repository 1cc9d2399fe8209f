"""The second hop: what the best passages point at, though the question does not name it."""

from collections.abc import Sequence
from dataclasses import replace

from apps.providers.query import Query
from apps.retrieval import passages, titles
from apps.retrieval.search import Results, find
from apps.retrieval.types import Passage, Scope

_LEADS = 2
_MOST_NAMED = 30


def follow_leads(scope: Scope, query: Query, first: Results) -> list[Passage]:
    """The first search's passages and those of the documents that they name, best first."""
    leads = first.passages[:_LEADS]
    names = titles.names_in(query.text).union(*(titles.names_in(lead.text) for lead in leads))
    named = passages.documents_named(scope, names, _MOST_NAMED)
    if not named:
        return first.passages
    further = find(scope.narrowed(named), query, _MOST_NAMED).passages
    best = {p.document_id: p for p in reversed(further)}
    boosted = [replace(p, score=p.score + 0.3) for p in best.values()]
    return _merged(first.passages, boosted)


def _merged(first: Sequence[Passage], second: Sequence[Passage]) -> list[Passage]:
    by_chunk = {passage.chunk_id: passage for passage in [*first, *second]}
    return sorted(by_chunk.values(), key=lambda passage: -passage.score)
