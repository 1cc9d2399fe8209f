"""A deleted library document's words leave its readers' answers in the background.

Those answers are out of service from the deletion on, so it need not wait for all of them.
"""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db.models import Q

from apps.vault import signals
from apps.vault.models import DeletedLibraryDocument, Document
from apps.vault.selectors import is_in_a_library

# An answer that was being written at the deletion is saved later, and must be found too.
_WATCHED_FOR = timedelta(minutes=30)
_AT_ONCE = 500


def on_deleting(*, document: Document, **_: Any) -> None:
    if is_in_a_library(document):
        erase_later([document.pk])


def erase_later(document_ids: Iterable[UUID]) -> None:
    rows = [DeletedLibraryDocument(pk) for pk in document_ids]
    DeletedLibraryDocument.objects.bulk_create(rows, ignore_conflicts=True)


def made_from_deleted() -> Q:
    """Selects the rows with `library_sources` that are still to be erased."""
    deleted = DeletedLibraryDocument.objects.values_list("pk", flat=True)
    return Q(library_sources__isnull=False, library_sources__has_any_keys=list(map(str, deleted)))


def erase_deleted(*, now: datetime) -> None:
    deleted = list(DeletedLibraryDocument.objects.values_list("pk", flat=True))
    # One that turned out not to be text keeps its id, and may have been replaced since.
    back = set(
        Document.objects.filter(pk__in=deleted, searchable=True).values_list("pk", flat=True)
    )
    gone = [pk for pk in deleted if pk not in back]
    for start in range(0, len(gone), _AT_ONCE):
        signals.library_documents_gone.send(Document, document_ids=gone[start : start + _AT_ONCE])
    DeletedLibraryDocument.objects.filter(
        pk__in=deleted, deleted_at__lt=now - _WATCHED_FOR
    ).delete()
