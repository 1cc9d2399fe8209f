"""Who is indexed next, and by which of a worker's processes.

A small file is indexed at once, by its own task. All other work waits in PostgreSQL, in a lane,
where owners take turns: short ones, and long ones for the steps that cannot be sliced. Each lane
may use only its share of a worker's processes, so one is always left for small files.
"""

import fcntl
from contextlib import suppress
from functools import cache
from tempfile import TemporaryFile
from typing import IO
from uuid import UUID

from django.conf import settings

from apps.core import redis, sql
from apps.vault.indexing import batches
from apps.vault.models import Lane, Revision, State

# Most of an office file's bytes are not text.
_SMALL_PACKED_BYTES = 256 * 1024

# What recording a file costs, as so many bytes of text.
_BYTES_FOR_A_FILE = 500

# Ahead of a file is what its owner sent before it outside the lanes, and what a lane would take
# first. Edits count apart from new files, so that an import does not hold up its owner's edit.
_WITH_WORK_AHEAD = """
    WITH waiting AS NOT MATERIALIZED (
        SELECT revision.id, revision.file_name, size, claim, lane, queued_at, user_id, EXISTS (
            SELECT FROM vault_revision old WHERE old.document_id = document.id AND state = 'current'
        ) AS is_edit
        FROM vault_revision revision JOIN vault_document document ON document.id = document_id
        WHERE state = 'waiting'
    )
    SELECT file_name, size, (
        SELECT coalesce(sum(size + %s), 0) FROM (
            SELECT size FROM waiting WHERE user_id = own.user_id AND is_edit = own.is_edit
            AND CASE WHEN lane = '' THEN queued_at < own.queued_at ELSE size <= own.size END
            LIMIT 20
        ) ahead
    )
    FROM waiting own WHERE id = %s AND claim IS NULL AND lane = ''
"""
_NEXT = """
    SELECT revision.id, user_id
    FROM vault_revision revision JOIN vault_document document ON document.id = document_id
    WHERE state = 'waiting' AND lane = %s AND claim IS NULL
    ORDER BY user_id <= %s, user_id, size, queued_at LIMIT 1
"""


def processes_needed() -> int:
    return (len(Lane) + 1) * settings.INDEXING_PROCESSES


def goes_at_once(revision_id: UUID | str) -> bool:
    """If not, and it still waits, it is put in a lane."""
    for file_name, size, ahead in sql.rows(_WITH_WORK_AHEAD, [_BYTES_FOR_A_FILE, revision_id]):
        small = batches.MOST_BYTES if batches.is_quick_to_read(file_name) else _SMALL_PACKED_BYTES
        if size <= small and ahead <= batches.A_FEW_NOTES_BYTES:
            return True
        unclaimed = Revision.objects.filter(pk=revision_id, state=State.WAITING, claim=None)
        unclaimed.filter(lane="").update(lane=Lane.SHORT)
    return False


def next_in(lane: Lane) -> UUID | None:
    """The smallest file of the owner after the one who had the last turn."""
    key = f"indexing:last-owner:{lane}"
    last = redis.attempt(lambda client: client.get(key), otherwise=None)
    found = sql.rows(_NEXT, [lane, int(last) if isinstance(last, bytes) else 0])
    if not found:
        return None
    [(revision_id, user_id)] = found
    redis.attempt(lambda client: client.set(key, user_id), otherwise=None)
    return UUID(str(revision_id))


def with_work() -> list[Lane]:
    free = Revision.objects.filter(state=State.WAITING, claim=None).exclude(lane="")
    return [Lane(lane) for lane in free.values_list("lane", flat=True).distinct()]


@cache
def seats() -> IO[bytes]:
    """A byte for each seat, to be locked. A worker opens it before it forks its processes."""
    return TemporaryFile()


def take_seat(lane: Lane) -> int | None:
    """None if this worker has none free. The system frees the seat of a process that dies."""
    first = list(Lane).index(lane) * settings.INDEXING_PROCESSES
    return next(filter(_take, range(first, first + settings.INDEXING_PROCESSES)), None)


def leave(seat: int) -> None:
    fcntl.lockf(seats(), fcntl.LOCK_UN, 1, seat)


def _take(seat: int) -> bool:
    with suppress(BlockingIOError, PermissionError):
        fcntl.lockf(seats(), fcntl.LOCK_EX | fcntl.LOCK_NB, 1, seat)
        return True
    return False
