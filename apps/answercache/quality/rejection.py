"""Text that a user called wrong is never served to them from a cache again, whoever holds it."""

import hashlib
from collections.abc import Collection
from datetime import datetime
from uuid import UUID

from django.db import transaction
from django.db.models import Q

from apps.answercache import locks, signals
from apps.answercache.invalidation.services import Cause, invalidate
from apps.answercache.models import AnswerCache, FaqEntry, Flag, Rejection
from apps.core.text import one_line
from apps.core.versions import lock_vault
from apps.language.citations import strip_markers
from apps.language.normalize import question_hash


def digest_of(text: str) -> str:
    """The same for the same words, however their sources are numbered."""
    return hashlib.sha256(one_line(strip_markers(text)).lower().encode()).hexdigest()[:32]


def is_rejected(user_id: int, text: str) -> bool:
    return Rejection.objects.filter(user_id=user_id, digest=digest_of(text)).exists()


@transaction.atomic
def reject(*, user_id: int, texts: Collection[str], now: datetime) -> None:
    """Staff's entries with this text are hidden from the user until staff have looked at them."""
    # Storing takes this lock too, so no copy slips in between.
    lock_vault(user_id)
    digests = set(map(digest_of, texts))
    rows = [Rejection(user_id=user_id, digest=digest, created_at=now) for digest in digests]
    Rejection.objects.bulk_create(rows, ignore_conflicts=True)
    for pk, text in FaqEntry.objects.served().values_list("pk", "answer_text"):
        if digest_of(text) in digests and locks.lock_entry(pk):
            Flag.objects.update_or_create(
                entry_id=pk, user_id=user_id, resolved_at=None, defaults={"hides_entry": True}
            )
    signals.text_rejected.send(Rejection, user_id=user_id, digests=digests, now=now)

    # Last, since staff's edits lock their own entry before any user's.
    own = AnswerCache.objects.filter(user_id=user_id, is_valid=True)
    same = [pk for pk, text in own.values_list("pk", "answer_text") if digest_of(text) in digests]
    invalidate(own.filter(pk__in=same), Cause.CALLED_WRONG, now)


def drop_stand_ins(
    *, user_id: int, entry_id: UUID, questions: Collection[str], now: datetime
) -> None:
    """What the user was told while the staff's entry was hidden would go on beating it."""
    own = AnswerCache.objects.filter(user_id=user_id, is_valid=True)
    is_same = Q(question_hash__in=list(map(question_hash, questions)))
    invalidate(
        own.filter(is_same | Q(curated_sources__has_key=str(entry_id))), Cause.OVERRIDDEN, now
    )
    # One that a client stored names no entries near it, so it is screened again when next served.
    own.filter(curated_sources__isnull=True).update(cleared_override=0)
