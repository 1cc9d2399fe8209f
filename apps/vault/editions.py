"""Every change of an edition's stage. Each is one row's update, however long the text is.

building -> live -> discarded -> erased, with all that was made from it
    +-------------------^
"""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from apps.core import sql
from apps.vault.models import Document, Edition, Revision, Stage, State, Status

# Longer than an outage is waited out.
_FORGOTTEN_AFTER = timedelta(days=2)
# The lock on the owner makes the closing of their account wait, where it could deadlock.
_NEXT_TO_ERASE = """
    SELECT edition.id FROM vault_edition edition
    JOIN vault_document document ON document.id = document_id
    JOIN accounts_user owner ON owner.id = user_id
    WHERE stage = 'discarded' LIMIT 1
    FOR UPDATE OF edition SKIP LOCKED FOR KEY SHARE OF owner SKIP LOCKED
"""


@dataclass(frozen=True)
class Progress:
    done: int
    total: int

    @property
    def percent(self) -> int:
        return min(99, 100 * self.done // self.total)


def being_built(revision: Revision) -> QuerySet[Edition]:
    return Edition.objects.filter(revision=revision, stage=Stage.BUILDING)


def progress_of(documents: Iterable[Document]) -> dict[UUID, Progress]:
    """Of those that are being indexed in slices."""
    busy = [it.pk for it in documents if it.status in (Status.PENDING, Status.PROCESSING)]
    read = Edition.objects.filter(document__in=busy, stage=Stage.BUILDING, slice_count__gt=0)
    rows = read.values_list("document_id", "slices_done", "slice_count") if busy else ()
    return {document_id: Progress(done, total) for document_id, done, total in rows}


def advance(edition: Edition, **changes: Any) -> bool:
    """False if it was discarded meanwhile. The caller holds the vault's lock."""
    vars(edition).update(changes)
    building = Edition.objects.filter(pk=edition.pk, stage=Stage.BUILDING)
    return bool(building.update(**changes, updated_at=timezone.now()))


def discard(editions: QuerySet[Edition]) -> None:
    """It waits for any of them that is being erased."""
    editions.update(stage=Stage.DISCARDED, revision=None)


def discard_idle(editions: QuerySet[Edition]) -> None:
    """Those that are being built, unless a worker is to go on with them."""
    discard(editions.filter(stage=Stage.BUILDING).exclude(revision__state=State.WAITING))


def discard_forgotten(*, now: datetime) -> None:
    """Such as what a killed `reindex` left."""
    discard_idle(Edition.objects.filter(updated_at__lt=now - _FORGOTTEN_AFTER))


def has_discarded() -> bool:
    return Edition.objects.filter(stage=Stage.DISCARDED).exists()


def erase_discarded() -> None:
    """It takes no vault's lock, and the rows never pass through this process."""
    while True:
        with transaction.atomic():
            if not (found := sql.rows(_NEXT_TO_ERASE)):
                return
            Edition.objects.filter(pk=found[0][0]).delete()
