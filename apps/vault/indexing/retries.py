"""Whether and when a revision is tried again. PostgreSQL is the record, not the queue."""

from contextlib import suppress
from datetime import datetime, timedelta
from uuid import UUID

from django.db import transaction
from django.db.models.functions import Now
from django.utils import timezone

from apps.core import redis, versions
from apps.vault import revisions
from apps.vault.models import Revision, State
from apps.vault.revisions import Claim, ClaimLost

QUEUE = "indexing"
QUICK_ATTEMPTS = 3
QUICK_PAUSE_SECONDS = 3
# After the quick attempts, an outage is waited out with pauses that double: 17 hours in all.
OUTAGE_ATTEMPTS = QUICK_ATTEMPTS + 11
_FIRST_LONG_PAUSE = timedelta(seconds=30)
# Long enough for a message to reach the queue, or for a worker to claim what it took from it.
_GRACE = timedelta(seconds=15)
_KILLED = (
    f"Indexing was cut short {QUICK_ATTEMPTS} times, perhaps for lack of memory."
    " Split the file, or retry it."
)


def retry_or_fail(claim: Claim, error: str, *, most_attempts: int) -> bool:
    """Ends an attempt that went wrong. True if the revision waits to be tried in a moment."""
    attempts = claim.revision.attempts - claim.revision.attempts_forgiven
    if attempts >= most_attempts:
        revisions.fail(claim, error)
    elif attempts >= QUICK_ATTEMPTS:
        retry_at = timezone.now() + _FIRST_LONG_PAUSE * 2 ** (attempts - QUICK_ATTEMPTS)
        revisions.fail(claim, f"{error} Indexing will be tried again.", retry_at=retry_at)
    else:
        revisions.release(claim)
        return True
    return False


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
            if retry_or_fail(claim, _KILLED, most_attempts=QUICK_ATTEMPTS):
                released.append(revision.pk)
    return released


def _lost(now: datetime) -> list[UUID]:
    """Only as many as the queue cannot be holding, so that a long import is not queued twice."""
    queued = redis.attempt(lambda client: client.llen(QUEUE), otherwise=None)
    if not isinstance(queued, int):
        return []
    unclaimed = Revision.objects.filter(state=State.WAITING, claim=None, lane="")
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
