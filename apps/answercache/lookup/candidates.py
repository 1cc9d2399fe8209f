"""The reads on a question's path, in plain SQL. Each returns only what this user may be served."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any
from uuid import UUID

from apps.answercache.citing.selectors import sources_for
from apps.answercache.invalidation.decay import Standing
from apps.answercache.matching.verdicts import Verdict
from apps.answercache.models import PhrasingKind
from apps.answercache.types import Hit, Key
from apps.core import sql, vectors
from apps.providers.query import Query
from apps.vault.libraries.access import LibrarySources

_NEAREST = 6
_MOST_CONTEXTS = 8

_ENTRY_FIELDS = {
    "id": "e.id",
    "is_global": "e.user_id IS NULL",
    "question": "e.question_text",
    "answer": "e.answer_text",
    "answered_at": "CASE WHEN e.user_id IS NULL THEN e.last_validated_at ELSE e.created_at END",
    "newest_override": "(SELECT coalesce(max(id), 0) FROM answercache_override)",
    "source_document_ids": """ARRAY(
        SELECT document_id FROM answercache_answercache_source_documents
        WHERE answercache_id = e.id)""",
    **{
        name: f"e.{name}"
        for name in ("searched_vault", "tokens", "cleared_override", "curated_stamp", "passage_ids")
    },
    **{name: f"e.{name}" for name in ("quoted", "uncited", "needs_review")},
}
_WORDING_COLUMNS = 5
_IS_GLOBAL_AT = _WORDING_COLUMNS + list(_ENTRY_FIELDS).index("is_global")
_ENTRY_COLUMNS = f"""
    {", ".join(_ENTRY_FIELDS.values())}, e.citations::text, e.library_sources::text,
    e.confidence_score, e.acceptance_rate, e.last_validated_at, e.last_used_at, e.expires_at
"""
_IS_OWN = """
    e.user_id = %(user)s AND e.fingerprint = ANY(%(fingerprints)s) AND e.mode = ANY(%(modes)s)
    AND (e.vault_version IS NULL OR e.vault_version = %(vault)s)
"""
_IS_SHOWN = """
    e.user_id IS NULL AND NOT e.is_awaiting_answer AND NOT EXISTS (
        SELECT FROM answercache_flag WHERE entry_id = e.id AND user_id = %(user)s AND hides_entry)
"""
_SAME_WORDING = f"""
    p.kind, p.text, halfvec_send(p.embedding), p.embedder, p.similarity, {_ENTRY_COLUMNS}
    FROM answercache_phrasing p JOIN answercache_answercache e ON e.id = p.entry_id
    WHERE p.question_hash = %(hash)s AND (p.user_id = %(user)s OR p.user_id IS NULL)
      AND p.kind IN ('question', 'staff', 'alias') AND e.is_valid
"""
_BY_HASH = sql.Prepared(f"""
    SELECT {_SAME_WORDING} AND ({_IS_OWN} OR {_IS_SHOWN}) ORDER BY e.created_at DESC
""")
# Needs no stamp, so it can be read with them. `by_hash_among` applies the rest of `_IS_OWN`.
IN_ANY_CONTEXT = f"""
    SELECT e.fingerprint, e.vault_version, e.mode, {_SAME_WORDING}
      AND (e.user_id = %(user)s OR {_IS_SHOWN})
    ORDER BY e.created_at DESC LIMIT {_MOST_CONTEXTS}
"""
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


@dataclass(frozen=True, kw_only=True)
class Entry:
    """An answer that might be served. One that staff wrote in the encyclopedia has no `id`."""

    id: UUID | None
    is_global: bool
    question: str
    answer: str
    answered_at: datetime
    standing: Standing
    searched_vault: bool = False
    tokens: int = 0
    cleared_override: int = 0
    newest_override: int = 0
    curated_stamp: int = 0
    source_document_ids: list[UUID] = field(default_factory=list)
    citations: list[dict[str, Any]] = field(default_factory=list)
    quoted: bool = False
    uncited: bool = False
    needs_review: bool = False
    article_id: UUID | None = None
    integrity: float = 1.0
    # As in `Hit`.
    companions: tuple[Hit, ...] = ()
    library_sources: LibrarySources = field(default_factory=dict)
    # What an entry of the staff's cites. `with_sources` makes citations of them.
    passage_ids: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class Candidate:
    """An entry, and the wording by which it was found."""

    entry: Entry
    wording: Query
    similarity: float
    # Found by its hash.
    is_exact: bool = False
    kind: str = PhrasingKind.QUESTION
    # Set where the FAQ's own matcher has spoken. Otherwise the pair matcher does.
    verdict: Verdict | None = None
    # As in `Match`.
    limit: float | None = None


def by_hash(key: Key) -> list[Candidate]:
    """Newest first. A stored vector of the same wording spares the question its embedding."""
    return _of_same_wording(key, sql.rows(_BY_HASH, _parameters(key)))


def by_hash_among(key: Key, in_any_context: sql.Rows) -> list[Candidate]:
    """As `by_hash`, from rows of `IN_ANY_CONTEXT` that were read with the key's stamps."""
    if len(in_any_context) == _MOST_CONTEXTS:
        return by_hash(key)
    fingerprints, modes = key.servable_fingerprints, key.mode.and_deeper
    fitting = [
        row
        for fingerprint, vault, mode, *row in in_any_context
        if row[_IS_GLOBAL_AT]
        or (fingerprint in fingerprints and mode in modes and vault in (None, key.versions.vault))
    ]
    return _of_same_wording(key, fitting)


def own_by_vector(key: Key, *, floor: float, now: datetime) -> list[Candidate]:
    """An exact scan of one user's questions, nearest first. The very same wording is left out."""
    if key.query.gist is None:
        return []
    scan = {"vector": vectors.literal(key.query.gist), "embedder": key.query.embedder.id}
    found = sql.rows(_BY_VECTOR, {**_parameters(key), **scan, "floor": floor, "now": now})
    return [_candidate(row) for row in found]


def global_by_id(key: Key, entry_id: UUID) -> Entry | None:
    found = sql.rows(_BY_ID, {"id": entry_id, "user": key.user_id})
    return with_sources(key, _entry(found[0])) if found else None


def with_sources(key: Key, entry: Entry) -> Entry | None:
    """None if what it cites keeps it from this user. One that cites nothing costs no query."""
    if not entry.passage_ids:
        return entry
    sources = sources_for(entry.passage_ids, None if key.reads_every_library else key.libraries)
    return replace(entry, **vars(sources)) if sources else None


def _of_same_wording(key: Key, rows: sql.Rows) -> list[Candidate]:
    found = (_candidate(row, key.query) for row in rows)
    return [
        each if entry is each.entry else replace(each, entry=entry)
        for each in found
        if (entry := with_sources(key, each.entry))
    ]


def _parameters(key: Key) -> dict[str, Any]:
    return {
        "user": key.user_id,
        "hash": key.query.hash,
        "fingerprints": key.servable_fingerprints,
        "vault": key.versions.vault,
        "modes": [mode.value for mode in key.mode.and_deeper],
    }


def _candidate(row: Sequence[Any], same_wording: Query | None = None) -> Candidate:
    kind, text, packed, embedder_id, similarity = row[:_WORDING_COLUMNS]
    wording = same_wording or Query(text)
    if packed is not None:
        wording.adopt(vectors.from_binary(packed), embedder_id)
    return Candidate(
        _entry(row[_WORDING_COLUMNS:]), wording, similarity, same_wording is not None, kind
    )


def _entry(row: Sequence[Any]) -> Entry:
    citations, library_sources, *standing = row[len(_ENTRY_FIELDS) :]
    values = dict(zip(_ENTRY_FIELDS, row, strict=False))
    return Entry(
        **values,
        citations=json.loads(citations),
        library_sources=json.loads(library_sources) if library_sources else {},
        standing=Standing(*standing),
    )
