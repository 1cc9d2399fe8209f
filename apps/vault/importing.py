"""Imports local files and indexes them in this process, so that no worker is needed."""

import os
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from uuid import UUID

from django.conf import settings
from django.utils import timezone

from apps.core import sql
from apps.core.errors import AppError
from apps.vault import batches, indexing, intake, recovery, selectors, uploads
from apps.vault.models import Document, Revision, State, Status

_POLL_SECONDS = 0.5
_STATES = "SELECT id, status, error, warnings FROM vault_document WHERE id = ANY(%s)"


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
        """Yields as files become ready or fail. One batch's writes overlap another's embedding."""
        pool = ThreadPoolExecutor(min(settings.EMBEDDING_THREADS + 1, 6))
        try:
            jobs = [pool.submit(self._import, batch) for batch in batches.batched(paths, _describe)]
            for job in as_completed(jobs):
                yield from job.result()
        finally:
            pool.shutdown(cancel_futures=True)

    def _import(self, paths: Sequence[Path]) -> list[Outcome]:
        try:
            steps = {path: self._examine(path) for path in paths}
            added = self._add({p: s for p, s in steps.items() if isinstance(s, uploads.Upload)})
            replaced = {p: s for p, s in steps.items() if isinstance(s, intake.Receipt)}
            ended = [step for step in steps.values() if isinstance(step, Outcome)]
            return [*ended, *added, *_indexed(replaced, Change.REPLACED)]
        finally:
            sql.release_connection()

    def _examine(self, path: Path) -> Outcome | intake.Receipt | uploads.Upload:
        """How it ended, or a replacement to index, or a new file to add."""
        try:
            uploads.check_size(path.stat().st_size)
            upload = uploads.prepare(title="", file_name=path.name, content=path.read_bytes())
            source_path = _source_path(path)
            known = self._by_path.get(source_path) or self._adopt(upload, source_path)
            if known and self._hashes.get(known.pk) == upload.content_hash:
                return Outcome(path, Change.UNCHANGED)
            return _replace(known, upload) if known else upload
        except AppError as error:
            return Outcome(path, Change.FAILED, [error.message])
        except OSError as error:
            return Outcome(path, Change.FAILED, [f"Cannot read the file: {error.strerror}."])

    def _add(self, new: Mapping[Path, uploads.Upload]) -> list[Outcome]:
        if not new:
            return []
        found = [(_source_path(path), upload) for path, upload in new.items()]
        try:
            receipts = intake.add_found(user_id=self._user_id, found=found, now=timezone.now())
        except AppError as error:
            return [Outcome(path, Change.FAILED, [error.message]) for path in new]
        return _indexed(dict(zip(new, receipts, strict=True)), Change.ADDED)

    def _adopt(self, upload: uploads.Upload, source_path: str) -> Document | None:
        """The same file, if it was uploaded by hand or imported from a folder that has moved."""
        for twin in self._by_content.get((upload.file_name, upload.content_hash), []):
            is_adrift = not (twin.source_path and Path(twin.source_path).exists())
            unadopted = Document.objects.filter(pk=twin.pk, source_path=twin.source_path)
            if is_adrift and unadopted.update(source_path=source_path):
                return twin
        return None


def _describe(path: Path) -> tuple[str, int]:
    with suppress(OSError):  # Reported when the file is read.
        return path.name, path.stat().st_size
    return path.name, 0


def _source_path(path: Path) -> str:
    return os.fsencode(path).decode(errors="backslashreplace")


def _replace(document: Document, upload: uploads.Upload) -> intake.Receipt:
    upload = replace(upload, title=selectors.chosen_title(document) or upload.title)
    return intake.replace(
        user_id=document.user_id, document_id=document.pk, upload=upload, now=timezone.now()
    )


def _indexed(receipts: Mapping[Path, intake.Receipt], change: Change) -> list[Outcome]:
    settled = _settle(list(receipts.values())) if receipts else {}
    return [_outcome(path, change, settled.get(r.document.pk)) for path, r in receipts.items()]


def _outcome(path: Path, change: Change, document: Document | None) -> Outcome:
    error = document.error if document else "The document was deleted meanwhile."
    if error or not document:
        return Outcome(path, Change.FAILED, [error])
    return Outcome(path, change, document.warnings)


def _settle(receipts: Sequence[intake.Receipt]) -> dict[UUID, Document]:
    """Index the documents, or wait for whoever got to them first."""
    ids = [receipt.document.pk for receipt in receipts]
    waiting = [receipt.revision.pk for receipt in receipts if receipt.revision]
    while True:
        if indexing.index_revisions(waiting):
            time.sleep(indexing.QUICK_RETRY_SECONDS)
        documents = {document.pk: document for document in Document.objects.raw(_STATES, [ids])}
        if all(each.status in (Status.READY, Status.FAILED) for each in documents.values()):
            return documents
        recovery.release_abandoned()
        revisions = Revision.objects.filter(document_id__in=ids, state=State.WAITING)
        waiting = list(revisions.values_list("pk", flat=True))
        time.sleep(_POLL_SECONDS)
