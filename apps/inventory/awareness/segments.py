"""A run of one user's inventory rows, as arrays. A change reloads one segment, not the vault."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from typing import NamedTuple
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from apps.core import sql
from apps.core.vectors import Matrix, Vector
from apps.inventory.awareness.facets import TERM_TYPE, VECTOR_TYPE, Hashes
from apps.inventory.awareness.relevance import Scores
from apps.language.own_documents.titles import Mentions, names_of

SEGMENT_SIZE = 1024
_BYTES_PER_CARD = 1500

_KEYS = """
    SELECT min(id), max(id), sum(extract(epoch FROM updated_at))
    FROM (
        SELECT id, updated_at, (row_number() OVER (ORDER BY id) - 1) / %s AS segment
        FROM inventory_documentinventory WHERE user_id = %s
    ) AS numbered
    GROUP BY segment ORDER BY segment
"""
_ROWS = """
    SELECT document_id, title, topic_tags, uploaded_at, path, file_name, facet_sizes, key_terms,
           CASE WHEN embedder = %s THEN facet_vectors END
    FROM inventory_documentinventory WHERE user_id = %s AND id BETWEEN %s AND %s ORDER BY id
"""


class SegmentKey(NamedTuple):
    """Changes whenever a row of the segment is added, changed or removed."""

    embedder_id: str
    first_id: int
    last_id: int
    checksum: Decimal


@dataclass(frozen=True)
class Card:
    id: UUID
    title: str
    tags: list[str]
    uploaded_at: datetime
    # Empty unless it came from a folder.
    path: str = field(default="", kw_only=True)


class Row(NamedTuple):
    card: Card
    file_name: str
    facet_sizes: list[int]
    key_terms: bytes
    # None when another embedder made them.
    vectors: bytes | None


class Segment:
    def __init__(self, rows: Sequence[Row]) -> None:
        self.cards = [row.card for row in rows]
        self.facet_counts = [len(row.facet_sizes) for row in rows]
        self.facet_sizes = np.array([n for row in rows for n in row.facet_sizes], dtype=np.int64)
        self._vectors = _stack_vectors(rows)
        self._terms, self._holders = _invert(rows, self.facet_sizes)
        self._names = _file_names(rows)
        known = self._vectors[~np.isnan(self._vectors).any(axis=1)]
        self.vector_sum, self.vector_count = known.sum(axis=0), len(known) if known.size else 0
        arrays = (self._vectors, self._terms, self._holders)
        self.bytes = sum(array.nbytes for array in arrays) + _BYTES_PER_CARD * len(rows)

    def cosines(self, vector: Vector) -> Scores:
        """One a facet; NaN for a facet that another embedder made."""
        if self._vectors.shape[1] != len(vector):
            return np.full(len(self.facet_sizes), np.nan, dtype=np.float32)
        return self._vectors @ vector

    def holders(self, terms: Hashes) -> list[NDArray[np.int32]]:
        """For each term, the facets that hold it."""
        starts = self._terms.searchsorted(terms, "left").tolist()
        ends = self._terms.searchsorted(terms, "right").tolist()
        return [self._holders[start:end] for start, end in zip(starts, ends, strict=True)]

    def named_in(self, mentions: Mentions) -> Iterator[int]:
        for word in self._names.keys() & mentions.words:
            yield from (place for name, place in self._names[word] if mentions.includes(name))


def read_keys(user_id: int, embedder_id: str) -> list[SegmentKey]:
    return [SegmentKey(embedder_id, *row) for row in sql.rows(_KEYS, [SEGMENT_SIZE, user_id])]


def read_segment(user_id: int, key: SegmentKey) -> Segment:
    found = sql.rows(_ROWS, [key.embedder_id, user_id, key.first_id, key.last_id])
    return Segment([Row(Card(*row[:4], path=row[4]), *row[5:]) for row in found])


def _stack_vectors(rows: Sequence[Row]) -> Matrix:
    row_bytes = next((len(r.vectors) // len(r.facet_sizes) for r in rows if r.vectors), 0)
    width = row_bytes // VECTOR_TYPE.itemsize
    unknown = np.full(width, np.nan, dtype=VECTOR_TYPE).tobytes()
    data = b"".join(row.vectors or unknown * len(row.facet_sizes) for row in rows)
    facets = sum(len(row.facet_sizes) for row in rows)
    return np.frombuffer(data, dtype=VECTOR_TYPE).astype(np.float32).reshape(facets, width)


def _invert(rows: Sequence[Row], sizes: NDArray[np.int64]) -> tuple[Hashes, NDArray[np.int32]]:
    terms = np.frombuffer(b"".join(row.key_terms for row in rows), dtype=TERM_TYPE)
    facets = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    order = terms.argsort()
    return terms[order], facets[order]


def _file_names(rows: Sequence[Row]) -> dict[str, list[tuple[str, int]]]:
    by_word = defaultdict(list)
    for place, row in enumerate(rows):
        for name, word in names_of(row.card.title, row.file_name).items():
            by_word[word].append((name, place))
    return dict(by_word)
