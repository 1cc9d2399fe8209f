"""A text's chunks as a sequence that is read from the database on demand, however long it is."""

from collections.abc import Iterator, Mapping, Sequence
from typing import overload

from django.db.models import Max, QuerySet

from apps.vault.models import Chunk, Document, Edition

# How many chunks to hold at once.
PAGE = 512

# The replies to `edition_completed`, by receiver.
Prepared = Mapping[object, object]


class StoredChunks(Sequence[Chunk]):
    def __init__(self, rows: QuerySet[Chunk], count: int) -> None:
        self._rows = rows.order_by("position")
        self._positions = range(count)

    def __len__(self) -> int:
        return len(self._positions)

    def __iter__(self) -> Iterator[Chunk]:
        return (chunk for page in pages(self) for chunk in page)

    @overload
    def __getitem__(self, at: int) -> Chunk: ...
    @overload
    def __getitem__(self, at: slice) -> list[Chunk]: ...
    def __getitem__(self, at: int | slice) -> Chunk | list[Chunk]:
        if isinstance(at, int):
            return self._rows.get(position=self._positions[at])
        wanted = self._positions[at]
        found = list(self._rows.filter(position__in=wanted))
        if len(found) < len(wanted):
            raise Chunk.DoesNotExist
        return found


class PreparedChunks(StoredChunks):
    """Those of an edition that is complete, with what receivers have worked out from them."""

    def __init__(self, edition: Edition) -> None:
        super().__init__(Chunk.stored.filter(edition=edition), edition.chunk_count)
        self.edition = edition
        self.prepared: Prepared = {}


def chunks_in_use(document: Document) -> Sequence[Chunk]:
    """Hold the vault's lock to read more than a page, or they may go meanwhile."""
    rows = document.chunks.order_by("position")
    if len(first := list(rows[: PAGE + 1])) <= PAGE:
        return first
    return StoredChunks(rows, rows.aggregate(last=Max("position", default=-1))["last"] + 1)


def pages(chunks: Sequence[Chunk]) -> Iterator[Sequence[Chunk]]:
    return (chunks[start : start + PAGE] for start in range(0, len(chunks), PAGE))
