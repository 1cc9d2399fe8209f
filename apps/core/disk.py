"""Whether the home's disk is full, and the room that is kept back for when it is.

PostgreSQL needs a little room even to serve reads, and stops when it cannot start a new 16 MB
file of its log. So a file holds two portions of the disk, to be given back when nothing else is
left. Free of Django, since the keeper of the embedded servers tends it.
"""

import errno
import os
import shutil
from contextlib import suppress
from pathlib import Path

from apps.core.errors import Unavailable

_MEGABYTE = 1024 * 1024
LOW_BYTES = 4 * _MEGABYTE
# Given back any sooner, the reserve would go to whatever is filling the disk.
_NOTHING_BYTES = 256 * 1024
PORTION_BYTES = 24 * _MEGABYTE
RESERVE_BYTES = 2 * PORTION_BYTES


class DiskFull(Unavailable):
    code = "disk_full"

    def __init__(self, whose: str = "The server's") -> None:
        message = f"{whose} disk is full, so nothing can be stored until space is freed."
        super().__init__(message, retry_after=30)


def is_out_of_space(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def is_full(home: Path, *, after_adding: int = 0) -> bool:
    return _spare_bytes(home) - after_adding < LOW_BYTES


def tend_reserve(home: Path) -> None:
    """Take the reserve when there is room for it, and give a portion back when the disk fills."""
    held = _held_bytes(home)
    # A small disk is not made to look full for the reserve's sake.
    needed = 2 * RESERVE_BYTES if held is None else 2 * LOW_BYTES
    with suppress(OSError):
        if held != RESERVE_BYTES and _spare_bytes(home) >= needed:
            _fill(_reserve(home))
        elif (held or 0) > PORTION_BYTES and shutil.disk_usage(home).free < _NOTHING_BYTES:
            os.truncate(_reserve(home), PORTION_BYTES)


def make_room_to_start(home: Path) -> None:
    """The last portion is for a PostgreSQL that has stopped, and could not otherwise recover."""
    with suppress(OSError):
        if shutil.disk_usage(home).free < PORTION_BYTES:
            os.truncate(_reserve(home), 0)


def _spare_bytes(home: Path) -> int:
    """What the reserve has given back is PostgreSQL's, and does not count."""
    held = _held_bytes(home)
    return shutil.disk_usage(home).free - (0 if held is None else RESERVE_BYTES - held)


def _held_bytes(home: Path) -> int | None:
    try:
        return _reserve(home).stat().st_size
    except FileNotFoundError:
        return None


def _reserve(home: Path) -> Path:
    return home / "disk_reserve"


def _fill(file: Path) -> None:
    # Random, since some file systems store zeros in no space at all.
    with file.open("ab", buffering=0) as reserve:
        while (missing := RESERVE_BYTES - reserve.tell()) > 0:
            reserve.write(os.urandom(min(missing, _MEGABYTE)))
