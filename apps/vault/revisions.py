"""Every change of a revision's state: waiting, then current or failed.

Each runs in a transaction that holds the owner's vault version, which puts that owner's
uploads, jobs and deletions in one order. Jobs get theirs from `Claim.settling`.
"""

from collections.abc import Sequence
from datetime import datetime

from apps.core import sql, versions
from apps.vault import signals, uploads
from apps.vault.extraction.types import Extracted
from apps.vault.models import Chunk, Document, Revision, State, Status

# Plain SQL, since an import runs these for every file.
_CURRENT = "SELECT id FROM vault_revision WHERE document_id = %s AND state = 'current'"
_MAKE_CURRENT = "UPDATE vault_revision SET state = 'current', text = %s WHERE id = %s"


def begin(document: Document, upload: uploads.Upload, *, stored_as: str, now: datetime) -> Revision:
    return Revision.objects.create(
        document=document,
        title=upload.title,
        file_name=upload.file_name,
        file=stored_as,
        size=upload.content.size,
        content_hash=upload.content_hash,
        queued_at=now,
    )


def await_indexing(document: Document) -> None:
    """Take the old text out of service at once, whether or not a worker is running."""
    versions.bump_own("vault", document.user_id)
    was_searchable = document.searchable
    document.status, document.error, document.searchable = Status.PENDING, "", False
    document.save()
    if was_searchable:
        signals.document_changed.send(Document, document=document)


def reopen(document: Document, *, now: datetime, keep_attempts: bool = False) -> Revision | None:
    """Let a failed revision wait again. None if the document has none."""
    revision = document.revisions.filter(state=State.FAILED).first()
    if revision:
        revision.state, revision.queued_at, revision.retry_at = State.WAITING, now, None
        revision.attempts = revision.attempts if keep_attempts else 0
        revision.save()
        await_indexing(document)
    return revision


def make_current(revision: Revision, extracted: Extracted, chunks: Sequence[Chunk]) -> None:
    document = revision.document
    is_new = not _has_current_revision(document)
    if not is_new:
        document.revisions.filter(state=State.CURRENT).defer("text").delete()
        document.chunks.all().delete()
    sql.execute(_MAKE_CURRENT, [extracted.text, revision.pk])
    Chunk.objects.bulk_create(chunks, batch_size=500)
    document.title, document.file_name = revision.title, revision.file_name
    document.file_type = extracted.file_type
    document.warnings = [*document.warnings, *extracted.warnings]
    document.status, document.searchable = Status.READY, True
    document.save()
    signals.document_indexed.send(Document, document=document, chunks=chunks, is_new=is_new)


def fail(revision: Revision, error: str, *, retry_at: datetime | None = None) -> None:
    document = revision.document
    Revision.objects.filter(pk=revision.pk).update(state=State.FAILED, retry_at=retry_at)
    document.searchable = _has_current_revision(document)
    kept = " The previous version is still in use." if document.searchable else ""
    document.status, document.error = Status.FAILED, error + kept
    document.save()
    if document.searchable:
        signals.document_restored.send(Document, document=document)


def _has_current_revision(document: Document) -> bool:
    return bool(sql.rows(_CURRENT, [document.pk]))
