"""The reads on a question's path, in plain SQL. Each returns only what this user may be served."""

import json
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from apps.answercache.confidence import Standing
from apps.answercache.types import Key
from apps.core import sql, vectors
from apps.providers.query import Query

_NEAREST = 6

_ENTRY_COLUMNS = """
    e.id, e.user_id IS NULL, e.question_text, e.answer_text, e.searched_vault, e.tokens,
    CASE WHEN e.user_id IS NULL THEN e.last_validated_at ELSE e.created_at END,
    e.cleared_override, (SELECT coalesce(max(id), 0) FROM answercache_override),
    ARRAY(SELECT document_id FROM answercache_answercache_source_documents
          WHERE answercache_id = e.id),
    e.citations::text,
    e.confidence_score, e.acceptance_rate, e.last_validated_at, e.last_used_at, e.expires_at
"""
_IS_OWN = "e.user_id = %(user)s AND e.fingerprint = %(fingerprint)s AND e.mode = ANY(%(modes)s)"
_IS_SHOWN = """
    e.user_id IS NULL AND NOT e.is_awaiting_answer AND NOT EXISTS (
        SELECT FROM answercache_flag WHERE entry_id = e.id AND user_id = %(user)s AND hides_entry)
"""
_BY_HASH = sql.Prepared(f"""
    SELECT p.kind, p.text, halfvec_send(p.embedding), p.embedder, p.similarity, {_ENTRY_COLUMNS}
    FROM answercache_phrasing p JOIN answercache_answercache e ON e.id = p.entry_id
    WHERE p.question_hash = %(hash)s AND (p.user_id = %(user)s OR p.user_id IS NULL)
      AND p.kind IN ('question', 'staff', 'alias') AND e.is_valid AND ({_IS_OWN} OR {_IS_SHOWN})
    ORDER BY e.created_at DESC
""")
# Materialised, so that no distance is ever taken to another embedder's vector.
_BY_VECTOR = sql.Prepared(f"""
    WITH scanned AS MATERIALIZED (
        SELECT id, -(embedding <#> %(vector)s::halfvec) AS similarity FROM answercache_phrasing
        WHERE user_id = %(user)s AND kind = 'question' AND embedder = %(embedder)s
          AND question_hash <> %(hash)s
    ), nearest AS (
        SELECT * FROM (
            SELECT DISTINCT ON (p.question_hash) p.entry_id, p.embedding, s.similarity
            FROM scanned s JOIN answercache_phrasing p USING (id)
            JOIN answercache_answercache e ON e.id = p.entry_id
            WHERE s.similarity >= %(floor)s AND e.is_valid AND e.expires_at > %(now)s AND {_IS_OWN}
            ORDER BY p.question_hash, e.created_at DESC
        ) newest ORDER BY similarity DESC LIMIT {_NEAREST}
    )
    SELECT 'question', e.question_text, halfvec_send(n.embedding), %(embedder)s, n.similarity,
        {_ENTRY_COLUMNS}
    FROM nearest n JOIN answercache_answercache e ON e.id = n.entry_id ORDER BY n.similarity DESC
""")
_BY_ID = sql.Prepared(f"""
    SELECT {_ENTRY_COLUMNS} FROM answercache_answercache e
    WHERE e.id = %(id)s AND e.is_valid AND {_IS_SHOWN}
""")


@dataclass(frozen=True)
class Entry:
    id: UUID
    is_global: bool
    question: str
    answer: str
    searched_vault: bool
    tokens: int
    answered_at: datetime
    cleared_override: int
    newest_override: int
    source_document_ids: list[UUID]
    citations: list[dict[str, Any]]
    standing: Standing


@dataclass(frozen=True)
class Candidate:
    """An entry, and the wording by which it was found."""

    kind: str
    wording: Query
    vector: vectors.Vector | None
    embedder_id: str
    similarity: float
    entry: Entry


def by_hash(key: Key) -> list[Candidate]:
    """Newest first."""
    return [_candidate(row) for row in sql.rows(_BY_HASH, _parameters(key))]


def own_by_vector(key: Key, *, floor: float, now: datetime) -> list[Candidate]:
    """An exact scan of one user's questions, nearest first. The very same wording is left out."""
    if key.query.vector is None:
        return []
    scan = {"vector": vectors.literal(key.query.vector), "embedder": key.query.embedder.id}
    found = sql.rows(_BY_VECTOR, {**_parameters(key), **scan, "floor": floor, "now": now})
    return [_candidate(row) for row in found]


def global_by_id(key: Key, entry_id: UUID) -> Entry | None:
    found = sql.rows(_BY_ID, {"id": entry_id, "user": key.user_id})
    return _entry(found[0]) if found else None


def _parameters(key: Key) -> dict[str, Any]:
    return {
        "user": key.user_id,
        "hash": key.query.hash,
        "fingerprint": key.fingerprint,
        "modes": [mode.value for mode in key.mode.and_deeper],
    }


def _candidate(row: tuple[Any, ...]) -> Candidate:
    kind, text, packed, embedder_id, similarity = row[:5]
    vector = None if packed is None else vectors.from_binary(packed)
    wording = Query(text) if vector is None else Query(text).adopt(vector, embedder_id)
    return Candidate(kind, wording, vector, embedder_id, min(1.0, similarity), _entry(row[5:]))


def _entry(row: tuple[Any, ...]) -> Entry:
    values: list[Any] = [*row[:10], json.loads(row[10]), Standing(*row[11:])]
    return Entry(*values)
