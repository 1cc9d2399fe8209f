"""The shared entries' questions in memory. After a change, only new vectors are read."""

from collections import defaultdict
from dataclasses import dataclass
from uuid import UUID

import numpy as np

from apps.core import sql
from apps.core.memo import Memo
from apps.core.vectors import Matrix, Vector, from_binary
from apps.providers.query import Query

# A mark names the text that a vector was made from. An entry without a vector has none.
_SHARED = """
    SELECT status, domain, id, question_hash, mark, CASE WHEN mark NOT IN (
        SELECT unnest(%(known)s::text[])
    ) THEN halfvec_send(embedding) END
    FROM encyclopedia_entry, LATERAL (
        SELECT CASE WHEN embedder = %(embedder)s AND embedding IS NOT NULL
            THEN md5(id || question) END AS mark
    ) AS marked
    WHERE is_shared
"""


@dataclass(frozen=True)
class Index:
    """The shared entries of one status and domain. `embedded` and `marks` name the vectors."""

    by_hash: dict[str, UUID]
    embedded: list[UUID]
    marks: list[str]
    vectors: Matrix

    def nearest(self, query: Query, floor: float, most: int) -> dict[UUID, float]:
        if not self.embedded or query.gist is None or query.gist.size != self.vectors.shape[1]:
            return {}
        similarities = self.vectors @ query.gist
        best = np.argsort(-similarities)[:most]
        return {
            self.embedded[at]: float(similarities[at]) for at in best if similarities[at] >= floor
        }


# By status and domain.
_Indexes = dict[tuple[str, str], Index]


def load(version: int, embedder_id: str, status: str, domain: str) -> Index:
    return _memo.get(embedder_id, version).get((status, domain), _EMPTY)


def _read(embedder_id: str, earlier: _Indexes | None) -> _Indexes:
    vectors: dict[str, Vector] = {}
    for index in (earlier or {}).values():
        vectors.update(zip(index.marks, index.vectors, strict=True))
    found = sql.rows(_SHARED, {"embedder": embedder_id, "known": list(vectors)})
    grouped = defaultdict(list)
    for status, domain, pk, question_hash, mark, packed in found:
        grouped[status, domain].append((pk, question_hash, mark))
        if packed:
            vectors[mark] = from_binary(packed)
    return {place: _index_of(entries, vectors) for place, entries in grouped.items()}


def _index_of(entries: list[tuple[UUID, str, str | None]], vectors: dict[str, Vector]) -> Index:
    marks = {pk: mark for pk, _, mark in entries if mark}
    matrix = np.array([vectors[mark] for mark in marks.values()], dtype=np.float32)
    by_hash = {question_hash: pk for pk, question_hash, _ in entries}
    return Index(by_hash, list(marks), list(marks.values()), matrix)


_EMPTY = _index_of([], {})
_memo = Memo(_read)
