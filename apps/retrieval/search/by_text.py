"""Reads the term index, and scores every chunk that shares a term with the query."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from apps.core import sql
from apps.language.keywords import search_terms
from apps.language.terms import identifiers
from apps.retrieval.search import bm25
from apps.retrieval.types import Scope
from apps.vault.models import in_use

_MOST_TERMS = 256
# An identifier in more chunks than this, such as COVID-19 in a medical vault, is a topic.
_MOST_HOLDERS = 50
# More than any likeness of wording or meaning can make up for.
_IDENTIFIER_BONUS = 3.0

_TOTALS = """
    SELECT sum(chunk_count)::bigint, sum(term_count)::bigint, ARRAY(
        SELECT indexed.id FROM vault_document document
        JOIN retrieval_indexeddocument indexed ON indexed.document_id = document.id
        WHERE document.user_id = ANY(%(owners)s) AND {listed}
    )
    FROM retrieval_termindex WHERE user_id = ANY(%(owners)s) HAVING sum(chunk_count) > 0
"""
_TOTALS_AND_HIDDEN = _TOTALS.format(listed="NOT searchable")
_TOTALS_AND_CHOSEN = _TOTALS.format(listed="searchable AND document.id = ANY(%(documents)s)")
_POSTINGS = f"""
    SELECT term, string_agg(postings, '') FROM retrieval_postinglist list
    WHERE user_id = ANY(%s) AND term = ANY(%s) AND {in_use("list")} GROUP BY term
"""


@dataclass(frozen=True)
class TextMatches:
    scores: bm25.Scores
    # How many of the vault's chunks hold each of the query's terms.
    counts: Mapping[str, int]
    chunk_count: int


def match_text(scope: Scope, text: str) -> TextMatches | None:
    """None if the vault is empty."""
    values = {"owners": scope.owner_ids, "documents": list(scope.document_ids or ())}
    totals = sql.rows(_TOTALS_AND_CHOSEN if scope.is_limited else _TOTALS_AND_HIDDEN, values)
    if not totals:
        return None
    [(chunk_count, term_count, listed)] = totals
    postings = _read_postings(scope.owner_ids, search_terms(text)[:_MOST_TERMS])
    scores = bm25.score(postings, chunk_count, max(term_count / chunk_count, 1))
    for holders in _identifier_holders(postings, text):
        scores.values[np.searchsorted(scores.chunks, holders)] += _IDENTIFIER_BONUS
    in_scope = np.isin(scores.documents, listed) == scope.is_limited
    counts = {term: len(found) for term, found in postings.items()}
    return TextMatches(scores.where(in_scope), counts, chunk_count)


def _read_postings(owner_ids: list[int], wanted: list[str]) -> dict[str, bm25.Postings]:
    packed = dict(sql.rows(_POSTINGS, [owner_ids, wanted]))
    return {term: bm25.unpack(packed.get(term, b"")) for term in wanted}


def _identifier_holders(postings: Mapping[str, bm25.Postings], text: str) -> list[bm25.Postings]:
    named = (postings[term]["chunk"] for term in identifiers(text) if term in postings)
    return [chunks for chunks in named if len(chunks) <= _MOST_HOLDERS]
