"""Every change of a revision's state: waiting, then current or failed.

Each runs in a transaction that holds the owner's vault version, which puts that owner's
uploads, jobs and deletions in one order. Jobs get theirs from `claims.settling`.
"""

import json
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from apps.core import sql, versions
from apps.vault import signals, uploads
from apps.vault.extraction.types import Extracted
from apps.vault.models import Chunk, Document, Revision, State, Status

# Plain SQL, since an import runs these for every file.
_WITH_CURRENT = """
    SELECT document_id FROM vault_revision WHERE document_id = ANY(%s) AND state = 'current'
"""
_MAKE_CURRENT = """
    WITH given AS (
        SELECT * FROM unnest(%s::uuid[], %s::text[], %s::text[], %s::jsonb[])
        AS given (id, text, file_type, warnings)
    ), made AS (
        UPDATE vault_revision revision SET state = 'current', text = given.text
        FROM given WHERE revision.id = given.id
        RETURNING document_id, title, file_name, file_type, warnings
    )
    UPDATE vault_document document
    SET title = made.title, file_name = made.file_name, file_type = made.file_type,
        warnings = document.warnings || made.warnings, status = 'ready', searchable = true,
        updated_at = statement_timestamp()
    FROM made WHERE document.id = made.document_id RETURNING document.*
"""


class Indexed(NamedTuple):
    revision: Revision
    extracted: Extracted
    chunks: Sequence[Chunk]


def begin(document: Document, upload: uploads.Upload, *, stored_as: str, now: datetime) -> Revision:
    revision = unsaved(document, upload, stored_as=stored_as, now=now)
    revision.save()
    return revision


def unsaved(
    document: Document, upload: uploads.Upload, *, stored_as: str, now: datetime
) -> Revision:
    return Revision(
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


def make_current(batch: Sequence[Indexed]) -> None:
    replaced = _with_current_revision([each.revision.document_id for each in batch])
    if replaced:
        old = Revision.objects.filter(document_id__in=replaced, state=State.CURRENT)
        old.defer("text").delete()
        Chunk.objects.filter(document_id__in=replaced).delete()
    Chunk.objects.bulk_create([chunk for each in batch for chunk in each.chunks], batch_size=500)
    documents = _mark_ready(batch)
    for revision, _, chunks in batch:
        document = documents[revision.document_id]
        is_new = document.pk not in replaced
        signals.document_indexed.send(Document, document=document, chunks=chunks, is_new=is_new)


def fail(revision: Revision, error: str, *, retry_at: datetime | None = None) -> None:
    document = revision.document
    Revision.objects.filter(pk=revision.pk).update(state=State.FAILED, retry_at=retry_at)
    document.searchable = bool(_with_current_revision([document.pk]))
    kept = " The previous version is still in use." if document.searchable else ""
    document.status, document.error = Status.FAILED, error + kept
    document.save()
    if document.searchable:
        signals.document_restored.send(Document, document=document)


def _mark_ready(batch: Sequence[Indexed]) -> dict[UUID, Document]:
    rows = [
        (r.pk, found.text, found.file_type, json.dumps(found.warnings)) for r, found, _ in batch
    ]
    columns = [list(column) for column in zip(*rows, strict=True)]
    return {document.pk: document for document in Document.objects.raw(_MAKE_CURRENT, columns)}


def _with_current_revision(document_ids: list[UUID]) -> set[UUID]:
    return {document_id for (document_id,) in sql.rows(_WITH_CURRENT, [document_ids])}
