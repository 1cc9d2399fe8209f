from uuid import UUID

from django.core.files import File
from django.db import transaction
from django.utils import timezone

from apps.core import versions
from apps.core.errors import Conflict
from apps.core.queue import enqueue
from apps.vault import intake, revisions, selectors, signals, tasks, uploads
from apps.vault.models import Document, Revision, Status


def add_document(
    *, user_id: int, title: str, file_name: str, content: "bytes | File[bytes]"
) -> Document:
    """Store a file and queue its indexing. A repeated upload returns the first, with a warning."""
    upload = uploads.prepare(title=title, file_name=file_name, content=content)
    receipt = intake.add(user_id=user_id, upload=upload, now=timezone.now())
    _queue(receipt.revision)
    return receipt.document


def replace_document(
    *,
    user_id: int,
    document_id: UUID | str,
    title: str,
    file_name: str,
    content: "bytes | File[bytes]",
) -> Document:
    """With a blank title, one that the user chose is kept, and any other follows the file."""
    document = selectors.get_document(user_id, document_id)
    title = title or selectors.chosen_title(document)
    upload = uploads.prepare(title=title, file_name=file_name, content=content)
    receipt = intake.replace(
        user_id=user_id, document_id=document.pk, upload=upload, now=timezone.now()
    )
    _queue(receipt.revision)
    return receipt.document


@transaction.atomic
def retry_document(*, user_id: int, document_id: UUID | str) -> Document:
    """Index a failed upload again. Safe to repeat while that is under way."""
    versions.lock_vault(user_id)
    document = selectors.get_document(user_id, document_id)
    if document.status == Status.READY:
        raise Conflict("The document is ready, so there is nothing to retry.")
    _queue(revisions.reopen(document, now=timezone.now()))
    return document


@transaction.atomic
def delete_document(*, user_id: int, document_id: UUID | str) -> None:
    versions.bump_own("vault", user_id)
    document = selectors.get_document(user_id, document_id)
    signals.document_deleting.send(Document, document=document)
    document.delete()


def _queue(revision: Revision | None) -> None:
    if revision:
        enqueue(tasks.index_revision, str(revision.pk))
