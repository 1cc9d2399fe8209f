"""Takes entries out of service. Reasons are fixed phrases, since staff can read the events."""

from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet

from apps.answercache.models import (
    AnswerCache,
    CacheInvalidationEvent,
    InvalidationTrigger,
    Phrasing,
)

LONGEST_SOURCE = 200


@transaction.atomic
def invalidate(
    entries: QuerySet[AnswerCache],
    *,
    trigger: InvalidationTrigger,
    reason: str,
    now: datetime,
    source: str = "",
) -> int:
    """Writes one event for each entry that was still valid, and returns how many were."""
    valid = entries.filter(is_valid=True).select_for_update(of=["self"], no_key=True)
    ids = list(valid.order_by("pk").values_list("pk", flat=True))
    if not ids:
        return 0
    changed = AnswerCache.objects.filter(pk__in=ids)
    changed.update(is_valid=False, invalidated_at=now, invalidation_reason=reason)
    Phrasing.objects.filter(entry_id__in=ids, user__isnull=False).delete()
    cause = {"trigger_type": trigger, "trigger_source": source[:LONGEST_SOURCE], "reason": reason}
    events = [CacheInvalidationEvent(cache_entry_id=pk, created_at=now, **cause) for pk in ids]
    CacheInvalidationEvent.objects.bulk_create(events, batch_size=1000)
    return len(ids)
