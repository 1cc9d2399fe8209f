"""Takes entries out of service."""

from datetime import datetime
from enum import Enum
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from apps.answercache.models import AnswerCache, CacheInvalidationEvent, Phrasing
from apps.answercache.models import InvalidationTrigger as Trigger

Entries = QuerySet[AnswerCache]

LONGEST_SOURCE = 200
# What is left of an answer whose source was deleted.
ERASED: dict[str, Any] = {
    "question_text": "",
    "question_hash": "",
    "answer_text": "",
    "citations": [],
}


class Cause(Enum):
    """Reasons are fixed phrases, since staff can read the events."""

    SOURCE_CHANGED = Trigger.DOCUMENT_CHANGE, "A source document changed."
    SOURCE_DELETED = Trigger.DOCUMENT_DELETED, "A source document was deleted."
    DOCUMENT_ADDED = Trigger.DOCUMENT_ADDED, "A document on this topic was added."
    OUTDATED = Trigger.SEMANTIC_CONFLICT, "The judge found this answer out of date."
    CALLED_WRONG = Trigger.USER_CORRECTION, "The user said that it was wrong."
    REPLACED = Trigger.USER_CORRECTION, "The user asked for a fresh answer."
    SPENT = Trigger.TIME_DECAY, "It expired, or its confidence decayed."
    OVERRIDDEN = Trigger.MANUAL, "Staff answered this question."
    CURATED_CHANGED = Trigger.MANUAL, "What staff wrote on this subject changed."
    LIBRARY_CHANGED = (
        Trigger.DOCUMENT_CHANGE,
        "A library changed on this subject, or its readers did.",
    )
    RETIRED = Trigger.MANUAL, "Staff retired this entry."
    TOPIC = Trigger.MANUAL, "Invalidated by topic."
    CLEARED = Trigger.MANUAL, "The user's cache was cleared."


@transaction.atomic
def invalidate(entries: Entries, cause: Cause, now: datetime, source: str = "") -> int:
    """Writes one event for each entry that was still valid, and returns how many were."""
    valid = entries.filter(is_valid=True).select_for_update(of=["self"], no_key=True)
    ids = list(valid.order_by("pk").values_list("pk", flat=True))
    if not ids:
        return 0
    trigger, reason = cause.value
    changed = AnswerCache.objects.filter(pk__in=ids)
    changed.update(is_valid=False, invalidated_at=now, invalidation_reason=reason)
    Phrasing.objects.filter(entry_id__in=ids, user__isnull=False).delete()
    told = {"trigger_type": trigger, "trigger_source": source[:LONGEST_SOURCE], "reason": reason}
    events = [CacheInvalidationEvent(cache_entry_id=pk, created_at=now, **told) for pk in ids]
    CacheInvalidationEvent.objects.bulk_create(events, batch_size=1000)
    return len(ids)
