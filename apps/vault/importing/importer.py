"""Carries out a plan."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from uuid import UUID

from django.conf import settings

from apps.core import sql
from apps.core.errors import AppError
from apps.vault import editions, services
from apps.vault.importing.listing import Listing, source_path_of
from apps.vault.importing.planning import Change, Plan, Step, make_plan, read_upload
from apps.vault.indexing import batches, job, retries
from apps.vault.models import Document, Status
from apps.vault.uploads import Upload

_WAITING = "SELECT id FROM vault_revision WHERE document_id = ANY(%s) AND state = 'waiting'"
_STATES = "SELECT id, status, error, warnings FROM vault_document WHERE id = ANY(%s)"
# Each thread's batch queues for the vault's lock, and the owner's own edit waits behind them all.
_FILES_A_BATCH = 4

# Told how far a long file has got, from any thread.
OnProgress = Callable[[Path, editions.Progress], object]


@dataclass(frozen=True)
class FileReport:
    path: Path
    change: Change
    # The error, or any warnings.
    notes: Sequence[str] = ()


class Importer:
    def __init__(self, user_id: int, *, on_progress: OnProgress = lambda *_: None) -> None:
        self._user_id = user_id
        self._on_progress = on_progress
        self._is_stopping = False

    def run(self, paths: Sequence[Path]) -> Iterator[FileReport]:
        """Import files, each as if named by itself."""
        files = list(dict.fromkeys(path.absolute() for path in paths))
        return self.apply(make_plan(self._user_id, Listing(roots=files, files=files)))

    def apply(self, plan: Plan) -> Iterator[FileReport]:
        """Yields as files become ready or fail. One batch's writes overlap another's embedding."""
        steps = self._relocated(plan.steps)
        yield from (as_planned(step) for step in steps if not step.needs_indexing)
        to_index = (step for step in steps if step.needs_indexing)
        work = batches.batched(to_index, _describe, most_files=_FILES_A_BATCH)
        pool = ThreadPoolExecutor(min(settings.EMBEDDING_THREADS + 1, 6))
        self._is_stopping = False
        try:
            for run in as_completed([pool.submit(self._import, batch) for batch in work]):
                yield from run.result()
        finally:
            self._is_stopping = True
            pool.shutdown(cancel_futures=True)
        editions.erase_discarded()

    def delete_gone(self, plan: Plan) -> Iterator[Document]:
        """Yields each as it is deleted."""
        return (it for it in plan.gone if services.delete_found(user_id=self._user_id, found=it))

    def _relocated(self, steps: Sequence[Step]) -> list[Step]:
        """A file whose document was deleted or taken by another run meanwhile is new."""
        sources = {it.document: source_path_of(it.file) for it in steps if it.document}
        moves = {document: to for document, to in sources.items() if to != document.source_path}
        lost = services.relocate(user_id=self._user_id, moves=moves) if moves else set()
        return [
            replace(step, change=Change.ADDED, document=None) if step.document in lost else step
            for step in steps
        ]

    def _import(self, steps: Sequence[Step]) -> list[FileReport]:
        try:
            with ExitStack() as opened:
                begun = {step: self._begin(step, opened) for step in steps}
                new = {step: it for step, it in begun.items() if isinstance(it, Upload)}
                begun |= self._add(new)
            failed = [it for it in begun.values() if isinstance(it, FileReport)]
            stored = {step: it for step, it in begun.items() if isinstance(it, UUID)}
            settled = self._settle({it: step for step, it in stored.items()}) if stored else {}
            return [*failed, *(_report(step, settled.get(it)) for step, it in stored.items())]
        finally:
            sql.release_connection()

    def _begin(self, step: Step, opened: ExitStack) -> FileReport | UUID | Upload:
        """How it failed, or the document whose replacement is stored, or a new file to add."""
        try:
            upload = read_upload(step.file, step.path)
            opened.callback(upload.content.close)
            if not step.document:
                return upload
            document_id = step.document.pk
            services.store_replacement(
                user_id=self._user_id, document_id=document_id, upload=upload
            )
            return document_id
        except AppError as error:
            return _failure(step, error.message)

    def _add(self, new: Mapping[Step, Upload]) -> Mapping[Step, FileReport | UUID]:
        found = [(source_path_of(step.file), upload) for step, upload in new.items()]
        try:
            documents = services.add_found(user_id=self._user_id, found=found) if found else []
        except AppError as error:
            return {step: _failure(step, error.message) for step in new}
        return {step: document.pk for step, document in zip(new, documents, strict=True)}

    def _settle(self, steps: Mapping[UUID, Step]) -> dict[UUID, Document]:
        """Index the documents, or wait for whoever got to them first."""
        ids, pace = list(steps), job.Pace(carries_on=lambda: self._carries_on(steps))
        while True:
            job.index_revisions([pk for (pk,) in sql.rows(_WAITING, [ids])], pace)
            documents = {each.pk: each for each in Document.objects.raw(_STATES, [ids])}
            is_settled = all(
                it.status in (Status.READY, Status.FAILED) for it in documents.values()
            )
            if is_settled or not self._carries_on(steps):
                return documents
            retries.release_abandoned()
            time.sleep(retries.QUICK_PAUSE_SECONDS)

    def _carries_on(self, steps: Mapping[UUID, Step]) -> bool:
        """After Ctrl-C, a worker or the next run goes on from the last slice."""
        documents = Document.objects.filter(pk__in=steps).only("status")
        for document_id, progress in editions.progress_of(documents).items():
            self._on_progress(steps[document_id].file, progress)
        return not self._is_stopping


def as_planned(step: Step) -> FileReport:
    return _failure(step, step.error) if step.error else FileReport(step.file, step.change)


def _describe(step: Step) -> tuple[str, int]:
    with suppress(OSError):  # Reported when the file is read.
        return step.file.name, step.file.stat().st_size
    return step.file.name, 0


def _failure(step: Step, error: str) -> FileReport:
    return FileReport(step.file, Change.FAILED, [error])


def _report(step: Step, document: Document | None) -> FileReport:
    error = document.error if document else "The document was deleted meanwhile."
    if error or not document:
        return _failure(step, error)
    return FileReport(step.file, step.change, document.warnings)
