"""Uploaded files, reached only through Django's storage API so that any machine can serve them."""

import logging
import shutil
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import Error, IntegrityError, connection, transaction

from apps.core import disk, sql
from apps.core.errors import Unavailable
from apps.vault import arrivals
from apps.vault.models import Erasure, Revision

logger = logging.getLogger(__name__)

# Marks the erasure of an upload that got no reply. The store may yet take it, even just after our
# deletion, so it is deleted in two sweeps.
_IN_DOUBT = "in-doubt:"


@contextmanager
def stored(contents: Sequence["File[bytes]"]) -> Iterator[list[str]]:
    """Save under random names, then open the transaction that records them.

    The store may be remote, so it comes first. Files are taken back if the record surely failed.
    """
    size = sum(content.size for content in contents)
    if not settings.S3_BUCKET and disk.is_full(settings.HOME, after_adding=size):
        raise disk.DiskFull
    names = [_new_name() for _ in contents]
    saved: list[str] = []
    is_committing = False
    try:
        with arrivals.under_way(names):
            saved.extend(map(_save, names, contents))
        with transaction.atomic():
            arrivals.settle(names)
            yield saved
            is_committing = True
    except BaseException as error:
        # A commit whose reply was lost may have happened, and then the document needs its file.
        if not is_committing or isinstance(error, IntegrityError):
            _take_back(saved)
        raise


def open_file(name: str) -> IO[bytes]:
    with _reaching_the_store():
        return default_storage.open(name)


def read(name: str) -> bytes:
    with _reaching_the_store(), default_storage.open(name) as file:
        return bytes(file.read())


def copy(name: str, to: IO[bytes]) -> None:
    with _reaching_the_store(), default_storage.open(name) as file:
        shutil.copyfileobj(file, to)


def erase_after_commit(name: str) -> None:
    Erasure.objects.create(name=name)
    transaction.on_commit(lambda: _erase(name), robust=True)


def erase_file_of(instance: Revision, **_: object) -> None:
    erase_after_commit(str(instance.file))


def erase_leftovers() -> None:
    """Finish erasures, and undo uploads, that a crash or an unreachable store cut short."""
    with transaction.atomic():
        abandoned = [Erasure(name=_IN_DOUBT + name) for name in arrivals.take_lapsed()]
        Erasure.objects.bulk_create(abandoned, ignore_conflicts=True)
    for name in Erasure.objects.values_list("name", flat=True)[:1000]:
        _erase(name)


def _new_name() -> str:
    key = uuid.uuid4().hex
    return f"documents/{key[:2]}/{key}"


def _save(name: str, content: "File[bytes]") -> str:
    try:
        with _reaching_the_store():
            return default_storage.save(name, content)
    except disk.DiskFull:
        _take_back([name])
        raise
    except Unavailable:
        _leave_to_the_sweep([_IN_DOUBT + name])
        raise


def _take_back(names: Sequence[str]) -> None:
    try:
        with _reaching_the_store():
            for name in names:
                default_storage.delete(name)
    except Unavailable:
        _leave_to_the_sweep(names)


def _leave_to_the_sweep(names: Sequence[str]) -> None:
    # The caller is about to raise the failure that matters more.
    with suppress(Error):
        Erasure.objects.bulk_create(Erasure(name=name) for name in names)


def _erase(name: str) -> None:
    file = name.removeprefix(_IN_DOUBT)
    with _reaching_the_store():
        default_storage.delete(file)
    if file != name:
        Erasure.objects.get_or_create(name=file)
    Erasure.objects.filter(name=name).delete()


@contextmanager
def _reaching_the_store() -> Iterator[None]:
    # Or a few requests that wait for a silent store would take the whole pool.
    if settings.S3_BUCKET and not connection.in_atomic_block:
        sql.release_connection()
    try:
        yield
    except Exception as error:  # Storage back ends share no exception type.
        logger.warning("The file store failed: %s", _cause(error))
        if disk.is_out_of_space(error):
            raise disk.DiskFull from error
        message = f"The file store is unavailable ({_cause(error)})."
        raise Unavailable(message, retry_after=5) from error


def _cause(error: Exception) -> str:
    """An S3 refusal names the call and the reason, which tell an operator the right to grant."""
    if not (operation := getattr(error, "operation_name", None)):
        return type(error).__name__
    return f"{operation}: {getattr(error, 'response', {}).get('Error', {}).get('Code')}"
