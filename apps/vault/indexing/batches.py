"""Which files are indexed together. Alone, a note costs as much to record as to embed."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar
from uuid import UUID

from apps.core import sql
from apps.vault.uploads import extension_of

T = TypeVar("T")

MOST_FILES = 32
# A few seconds of embedding, which is as long as the first file waits for the last.
MOST_BYTES = 64 * 1024
# Outside the lanes a file may be somebody's edit, which must not wait for more than this.
A_FEW_NOTES_BYTES = 4096
# Other formats are read in a child process, which may take minutes whatever their size.
_QUICK_TO_READ = {"txt", "md", "markdown", "csv", "tsv", "json", "jsonl"}
# A file that has been tried before goes alone, so one that kills its job harms no other twice.
_QUEUED_FROM = """
    WITH untried AS NOT MATERIALIZED (
        SELECT revision.id, revision.file_name, size, queued_at, user_id, lane
        FROM vault_revision revision JOIN vault_document document ON document.id = document_id
        WHERE state = 'waiting' AND attempts = 0
    )
    SELECT behind.* FROM untried own, LATERAL (
        SELECT id, file_name, size, lane FROM untried
        WHERE user_id = own.user_id AND lane = own.lane AND queued_at >= own.queued_at
        ORDER BY queued_at LIMIT %s
    ) AS behind
    WHERE own.id = %s ORDER BY behind.id <> own.id
"""


def is_quick_to_read(file_name: str) -> bool:
    return extension_of(file_name) in _QUICK_TO_READ


def batched(
    files: Iterable[T],
    describe: Callable[[T], tuple[str, int]],
    most_bytes: int = MOST_BYTES,
    most_files: int = MOST_FILES,
) -> Iterator[list[T]]:
    """Keeps the order. `describe` gives a file's name and size."""
    batch: list[T] = []
    load = 0
    for file in files:
        name, size = describe(file)
        cost = size if is_quick_to_read(name) else MOST_BYTES + 1
        if batch and (len(batch) == most_files or load + cost > most_bytes):
            yield batch
            batch, load = [], 0
        batch.append(file)
        load += cost
    if batch:
        yield batch


def batch_of(revision_id: UUID | str) -> list[UUID | str]:
    """A waiting revision, and the small files of the same owner that are queued behind it."""
    queued = sql.rows(_QUEUED_FROM, [MOST_FILES, revision_id])
    most_bytes = MOST_BYTES if queued and queued[0][3] else A_FEW_NOTES_BYTES
    batch = next(batched(queued, lambda row: (row[1], row[2]), most_bytes), [])
    return [revision_id, *(row[0] for row in batch[1:])]
