"""Finds waiting revisions that nothing is working on. PostgreSQL is the record, not the queue."""

from contextlib import suppress
from datetime import datetime, timedelta
from uuid import UUID

from django.db import transaction
from django.db.models.functions import Now

from apps.core import redis, versions
from apps.vault import claims, revisions
from apps.vault.claims import MAX_ATTEMPTS, Claim, ClaimLost
from apps.vault.models import Revision, State

QUEUE = "indexing"
# Long enough for a message to reach the queue, or for a worker to claim what it took from it.
_GRACE = timedelta(seconds=15)
_KILLED = (
    f"Indexing was cut short {MAX_ATTEMPTS} times, perhaps for lack of memory."
    " Split the file, or retry it."
)


def find_stuck(*, now: datetime) -> list[UUID]:
    """The revisions to queue again."""
    stuck = [*_lost(now), *release_abandoned(), *_reopen_due(now)]
    Revision.objects.filter(pk__in=stuck).update(queued_at=now)
    return stuck


def release_abandoned() -> list[UUID]:
    """Free what dead jobs held. A file that keeps killing its job fails instead."""
    released = []
    lapsed = Revision.objects.filter(state=State.WAITING, lease_until__lt=Now())
    for revision in lapsed.select_related("document"):
        claim = Claim(revision, revision.document.user_id)
        with suppress(ClaimLost):
            if revision.attempts < MAX_ATTEMPTS:
                claims.release(claim)
                released.append(revision.pk)
            else:
                with claims.settling([claim]):
                    revisions.fail(revision, _KILLED)
    return released


def _lost(now: datetime) -> list[UUID]:
    """Only as many as the queue cannot be holding, so that a long import is not queued twice."""
    queued = redis.attempt(lambda client: client.llen(QUEUE), otherwise=None)
    if not isinstance(queued, int):
        return []
    unclaimed = Revision.objects.filter(state=State.WAITING, claim=None)
    missing = max(0, unclaimed.count() - queued)
    overdue = unclaimed.filter(queued_at__lt=now - _GRACE).order_by("queued_at")
    return list(overdue.values_list("pk", flat=True)[:missing])


def _reopen_due(now: datetime) -> list[UUID]:
    reopened = []
    due = Revision.objects.filter(state=State.FAILED, retry_at__lte=now)
    for revision_id, user_id in due.values_list("pk", "document__user_id"):
        with transaction.atomic():
            versions.lock_vault(user_id)
            if revision := due.filter(pk=revision_id).first():
                revisions.reopen(revision.document, now=now, keep_attempts=True)
                reopened.append(revision_id)
    return reopened
