"""Outlines whole documents, for requests such as "summarise my lease"."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import zip_longest
from uuid import UUID

from apps.language.keywords import topic_terms
from apps.language.own_documents import titles
from apps.language.terms import terms
from apps.providers.query import Query
from apps.retrieval.research.quoting import quotes_in
from apps.retrieval.search import passages
from apps.retrieval.search.hybrid import find
from apps.retrieval.types import Findings, Method, Passage, Scope

_MOST_DOCUMENTS = 3
_CANDIDATES = 20
_CLOSE_ENOUGH = 0.4
# The documents are the ones asked for, but an outline is only a sample of them.
_CONFIDENCE = 0.7


def documents_meant(scope: Scope, subject: str, limit: int) -> list[UUID]:
    """Those whose titles hold the subject; with no subject, the chosen or the newest ones."""
    wanted = topic_terms(subject)
    if not wanted:
        return list(passages.newest_documents(scope, limit))
    if named := passages.documents_named(scope, {titles.search_name(subject)}, _CANDIDATES):
        exact = [key for key, title in named.items() if topic_terms(title) == wanted]
        return (exact or list(named))[:_MOST_DOCUMENTS]
    found = find(scope, Query(titles.without_extension(subject)), _CANDIDATES, Method.TEXT).passages
    holders = (p.document_id for p in found if wanted <= set(terms(p.title)))
    return list(dict.fromkeys(holders))[:_MOST_DOCUMENTS]


def documents_like(scope: Scope, subject: str) -> list[UUID]:
    """For "my lease", when its title is "Rental agreement" or "scan 12"."""
    best = find(scope, Query(subject), 1).passages
    return [p.document_id for p in best if (p.closeness or 0.0) >= _CLOSE_ENOUGH]


def outline(scope: Scope, document_ids: Iterable[UUID], max_chunks: int) -> Findings:
    """Passages from all through each document. Their opening sentences rank first."""
    chunk_ids = [passages.chunk_ids_of(scope, document_id) for document_id in document_ids]
    in_turn = [each for row in zip_longest(*map(_evenly, chunk_ids)) for each in row if each]
    read = [replace(p, score=_CONFIDENCE) for p in passages.load(scope, in_turn[:max_chunks])]
    return as_outline(read, unread=len(in_turn) - len(read))


def as_outline(read: list[Passage], *, unread: int = 0) -> Findings:
    quotes = [quote for row in zip_longest(*map(quotes_in, read)) for quote in row if quote]
    return Findings(read, quotes, _CONFIDENCE, unread=unread, is_overview=True)


def _evenly(chunk_ids: Sequence[int]) -> list[int]:
    """Reordered so that any first few are spread evenly: start, middle, quarters and so on."""
    order = sorted(range(len(chunk_ids)), key=lambda place: f"{place:032b}"[::-1])
    return [chunk_ids[place] for place in order]
