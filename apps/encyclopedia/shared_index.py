"""Each process keeps the shared entries' hashes and vectors, so that a miss costs no query."""

from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from uuid import UUID

import numpy as np

from apps.answercache.matching.pairs import candidate_floor
from apps.core import sql
from apps.core.vectors import Matrix, from_binary
from apps.providers.query import Query

NEAREST = 3

_SHARED = """
    SELECT status, domain, id, question_hash,
        CASE WHEN embedder = %s THEN halfvec_send(embedding) END
    FROM encyclopedia_entry WHERE is_shared
"""


@dataclass(frozen=True)
class Shelf:
    """The entries of one status and domain. `embedded` names the rows of `vectors`."""

    by_hash: dict[str, UUID]
    embedded: list[UUID]
    vectors: Matrix

    def nearest(self, query: Query) -> list[UUID]:
        if not self.embedded or query.vector is None or query.vector.size != self.vectors.shape[1]:
            return []
        similarities = self.vectors @ query.vector
        best = np.argsort(-similarities)[:NEAREST]
        floor = candidate_floor(query.embedder.id)
        return [self.embedded[row] for row in best if similarities[row] >= floor]


@lru_cache(maxsize=2)
def shelves(version: int, embedder_id: str) -> dict[tuple[str, str], Shelf]:
    """By status and domain. `version` only keys the memo."""
    grouped = defaultdict(list)
    for status, domain, *entry in sql.rows(_SHARED, [embedder_id]):
        grouped[status, domain].append(tuple(entry))
    return {place: _shelf(entries) for place, entries in grouped.items()}


def _shelf(entries: list[tuple[UUID, str, bytes | None]]) -> Shelf:
    vectors = {pk: from_binary(packed) for pk, _, packed in entries if packed}
    by_hash = {question_hash: pk for pk, question_hash, _ in entries}
    return Shelf(by_hash, list(vectors), np.array(list(vectors.values()), dtype=np.float32))
