"""Puts staff's changes to global entries into effect. Call these in the edit's transaction."""

from collections.abc import Collection
from datetime import datetime
from uuid import UUID

from django.db import transaction

from apps.answercache import tasks
from apps.answercache.invalidation.overrides import override_answers
from apps.answercache.invalidation.services import invalidate
from apps.answercache.locks import lock_faq
from apps.answercache.models import (
    AnswerCache,
    AnswerCacheScope,
    FaqEntry,
    Flag,
    InvalidationTrigger,
    Phrasing,
    PhrasingKind,
)
from apps.core import versions
from apps.core.queue import enqueue

__all__ = ["lock_faq", "publish", "retire"]


@transaction.atomic
def publish(*, entry_ids: Collection[UUID], source: str, now: datetime) -> None:
    """After writing entries: serve them, also to users who had hidden or cached another answer."""
    _announce()
    entries = FaqEntry.objects.filter(pk__in=entry_ids)
    entries.update(last_validated_at=now)
    Phrasing.objects.filter(entry__in=entries, kind=PhrasingKind.ALIAS).delete()
    Flag.objects.filter(entry__in=entries, hides_entry=True).update(hides_entry=False)
    answered = Phrasing.objects.filter(
        entry__in=FaqEntry.objects.served().filter(pk__in=entry_ids),
        kind__in=[PhrasingKind.QUESTION, PhrasingKind.STAFF],
    )
    questions = list(answered.values_list("text", flat=True))
    override_answers(questions=questions, source=source, now=now)


@transaction.atomic
def retire(*, entry_ids: Collection[UUID], source: str, now: datetime) -> int:
    _announce()
    entries = AnswerCache.objects.filter(scope=AnswerCacheScope.GLOBAL, pk__in=entry_ids)
    trigger, reason = InvalidationTrigger.MANUAL, "Staff retired this entry."
    return invalidate(entries, trigger=trigger, reason=reason, source=source, now=now)


def _announce() -> None:
    lock_faq()
    versions.bump_shared("faq")
    enqueue(tasks.refit_faq)
