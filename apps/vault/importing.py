"""Imports local files and indexes them in this process, so that no worker is needed."""

import os
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from uuid import UUID

from django.conf import settings
from django.utils import timezone

from apps.core import sql
from apps.core.errors import AppError
from apps.vault import indexing, intake, recovery, selectors, uploads
from apps.vault.models import Document, Revision, State, Status

_POLL_SECONDS = 0.5


class Change(StrEnum):
    ADDED = "added"
    REPLACED = "replaced"
    UNCHANGED = "unchanged"
    FAILED = "failed"


@dataclass(frozen=True)
class Outcome:
    path: Path
    change: Change
    # The error, or any warnings.
    notes: Sequence[str] = ()


class Importer:
    def __init__(self, user_id: int) -> None:
        self._user_id = user_id
        current = Revision.objects.filter(document__user_id=user_id, state=State.CURRENT)
        ready = current.filter(document__status=Status.READY)
        self._hashes = dict(ready.values_list("document_id", "content_hash"))
        documents = list(selectors.documents_of(user_id))
        self._by_path = {document.source_path: document for document in documents}
        self._by_content: dict[tuple[str, str | None], list[Document]] = defaultdict(list)
        for document in documents:
            self._by_content[document.file_name, self._hashes.get(document.pk)].append(document)

    def run(self, paths: Sequence[Path]) -> Iterator[Outcome]:
        """Yields as files become ready or fail. One file's writes overlap another's embedding."""
        pool = ThreadPoolExecutor(min(settings.EMBEDDING_THREADS + 1, 6))
        try:
            for job in as_completed([pool.submit(self._attempt, path) for path in paths]):
                yield job.result()
        finally:
            pool.shutdown(cancel_futures=True)

    def _attempt(self, path: Path) -> Outcome:
        try:
            return self._import(path)
        except AppError as error:
            return Outcome(path, Change.FAILED, [error.message])
        except OSError as error:
            return Outcome(path, Change.FAILED, [f"Cannot read the file: {error.strerror}."])
        finally:
            sql.release_connection()

    def _import(self, path: Path) -> Outcome:
        uploads.check_size(path.stat().st_size)
        upload = uploads.prepare(title="", file_name=path.name, content=path.read_bytes())
        source_path = os.fsencode(path).decode(errors="backslashreplace")
        known = self._by_path.get(source_path) or self._adopt(upload, source_path)
        if known and self._hashes.get(known.pk) == upload.content_hash:
            return Outcome(path, Change.UNCHANGED)
        now, user_id = timezone.now(), self._user_id
        if known:
            upload = replace(upload, title=selectors.chosen_title(known) or upload.title)
            receipt = intake.replace(user_id=user_id, document_id=known.pk, upload=upload, now=now)
        else:
            receipt = intake.add(user_id=user_id, upload=upload, now=now, source_path=source_path)
        error, warnings = _settle(receipt)
        if error:
            return Outcome(path, Change.FAILED, [error])
        return Outcome(path, Change.REPLACED if known else Change.ADDED, warnings)

    def _adopt(self, upload: uploads.Upload, source_path: str) -> Document | None:
        """The same file, if it was uploaded by hand or imported from a folder that has moved."""
        for twin in self._by_content.get((upload.file_name, upload.content_hash), []):
            is_adrift = not (twin.source_path and Path(twin.source_path).exists())
            unadopted = Document.objects.filter(pk=twin.pk, source_path=twin.source_path)
            if is_adrift and unadopted.update(source_path=source_path):
                return twin
        return None


def _settle(receipt: intake.Receipt) -> tuple[str, list[str]]:
    """Index the document, or wait for whoever got to it first. Gives its error and warnings."""
    document_id = receipt.document.pk
    waiting = receipt.revision.pk if receipt.revision else None
    while True:
        if waiting and indexing.index_revision(waiting):
            time.sleep(indexing.QUICK_RETRY_SECONDS)
        status, error, warnings = _state_of(document_id)
        if status in (Status.READY, Status.FAILED):
            return error, warnings
        recovery.release_abandoned()
        revisions = Revision.objects.filter(document_id=document_id, state=State.WAITING)
        waiting = revisions.values_list("pk", flat=True).first()
        time.sleep(_POLL_SECONDS)


def _state_of(document_id: UUID) -> tuple[str, str, list[str]]:
    query = "SELECT id, status, error, warnings FROM vault_document WHERE id = %s"
    for document in Document.objects.raw(query, [document_id]):
        return document.status, document.error, document.warnings
    return Status.FAILED, "The document was deleted meanwhile.", []
