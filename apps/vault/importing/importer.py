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

from apps.core import sql
from apps.core.errors import AppError
from apps.vault import selectors, services, uploads
from apps.vault.importing import listing, naming
from apps.vault.indexing import batches, job, retries
from apps.vault.models import Document, Revision, State, Status

_WAITING = "SELECT id FROM vault_revision WHERE document_id = ANY(%s) AND state = 'waiting'"
_STATES = "SELECT id, status, error, warnings FROM vault_document WHERE id = ANY(%s)"


class Change(StrEnum):
    ADDED = "added"
    REPLACED = "replaced"
    UNCHANGED = "unchanged"
    FAILED = "failed"


@dataclass(frozen=True)
class FileReport:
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

    def run(self, paths: Sequence[Path]) -> Iterator[FileReport]:
        files = [path.absolute() for path in paths]
        return self.run_listed(listing.with_shown_paths(files, files))

    def run_listed(self, paths: Mapping[Path, str]) -> Iterator[FileReport]:
        """Yields as files become ready or fail. One batch's writes overlap another's embedding."""
        self._shown = paths
        pool = ThreadPoolExecutor(min(settings.EMBEDDING_THREADS + 1, 6))
        try:
            runs = [pool.submit(self._import, batch) for batch in batches.batched(paths, _describe)]
            for run in as_completed(runs):
                yield from run.result()
        finally:
            pool.shutdown(cancel_futures=True)

    def _import(self, paths: Sequence[Path]) -> list[FileReport]:
        try:
            steps = {path: self._examine(path) for path in paths}
            added = self._add({p: s for p, s in steps.items() if isinstance(s, uploads.Upload)})
            replaced = {p: s for p, s in steps.items() if isinstance(s, Document)}
            ended = [step for step in steps.values() if isinstance(step, FileReport)]
            return [*ended, *added, *_indexed(replaced, Change.REPLACED)]
        finally:
            sql.release_connection()

    def _examine(self, path: Path) -> FileReport | Document | uploads.Upload:
        """How it ended, or a replacement to index, or a new file to add."""
        try:
            uploads.check_size(path.stat().st_size)
            upload = uploads.prepare(title="", file_name=path.name, content=path.read_bytes())
            source_path = _source_path(path)
            known = self._by_path.get(source_path) or self._adopt(upload, source_path)
            shown = naming.fuller_path(path, old=known.path if known else "", new=self._shown[path])
            upload = replace(upload, path=shown)
            if known and self._hashes.get(known.pk) == upload.content_hash:
                if known.path != shown:
                    return _indexed({path: _replace(known, upload)}, Change.UNCHANGED)[0]
                return FileReport(path, Change.UNCHANGED)
            return _replace(known, upload) if known else upload
        except AppError as error:
            return FileReport(path, Change.FAILED, [error.message])
        except OSError as error:
            return FileReport(path, Change.FAILED, [f"Cannot read the file: {error.strerror}."])

    def _add(self, new: Mapping[Path, uploads.Upload]) -> list[FileReport]:
        if not new:
            return []
        found = [(_source_path(path), upload) for path, upload in new.items()]
        try:
            documents = services.add_found(user_id=self._user_id, found=found)
        except AppError as error:
            return [FileReport(path, Change.FAILED, [error.message]) for path in new]
        return _indexed(dict(zip(new, documents, strict=True)), Change.ADDED)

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


def _replace(document: Document, upload: uploads.Upload) -> Document:
    services.store_replacement(user_id=document.user_id, document_id=document.pk, upload=upload)
    return document


def _indexed(documents: Mapping[Path, Document], change: Change) -> list[FileReport]:
    settled = _settle([document.pk for document in documents.values()]) if documents else {}
    return [_report(path, change, settled.get(it.pk)) for path, it in documents.items()]


def _report(path: Path, change: Change, document: Document | None) -> FileReport:
    error = document.error if document else "The document was deleted meanwhile."
    if error or not document:
        return FileReport(path, Change.FAILED, [error])
    return FileReport(path, change, document.warnings)


def _settle(ids: Sequence[UUID]) -> dict[UUID, Document]:
    """Index the documents, or wait for whoever got to them first."""
    while True:
        job.index_revisions([revision_id for (revision_id,) in sql.rows(_WAITING, [ids])])
        documents = {document.pk: document for document in Document.objects.raw(_STATES, [ids])}
        if all(each.status in (Status.READY, Status.FAILED) for each in documents.values()):
            return documents
        retries.release_abandoned()
        time.sleep(retries.QUICK_PAUSE_SECONDS)
