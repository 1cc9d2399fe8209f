"""Takes entries out of service. Reasons are fixed phrases, since staff can read the events."""

from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from apps.answercache import locks
from apps.answercache.models import (
    AnswerCache,
    CacheInvalidationEvent,
    Flag,
    InvalidationTrigger,
    Phrasing,
    PhrasingKind,
)
from apps.core import sql
from apps.core.normalize import question_hash
from apps.core.terms import terms

OVERRIDDEN = "Staff answered this question."

_LONGEST_SOURCE = 200
# An override that is made again takes a new id, so every entry is screened against it again.
_RECORD_OVERRIDES = """
    INSERT INTO answercache_override
        (text, question_hash, terms, embedding, embedder, source, created_at)
    SELECT DISTINCT ON (new.hash) new.text, new.hash, string_to_array(new.terms, ' '),
        p.embedding, coalesce(p.embedder, ''), %(source)s, %(now)s
    FROM unnest(%(texts)s::text[], %(hashes)s::text[], %(terms)s::text[]) new (text, hash, terms)
    LEFT JOIN answercache_phrasing p ON p.user_id IS NULL AND p.question_hash = new.hash
    ON CONFLICT (question_hash) DO UPDATE SET id = excluded.id, source = excluded.source,
        created_at = excluded.created_at, embedding = excluded.embedding,
        embedder = excluded.embedder
"""
# OFFSET forces one index probe a hash. Given a long list, the planner would scan the table.
_WITH_HASHES = """
    SELECT found.id FROM unnest(%s::varchar[]) wanted (hash), LATERAL (
        SELECT id FROM answercache_answercache
        WHERE scope = 'user' AND is_valid AND question_hash = wanted.hash OFFSET 0
    ) found
"""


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
    cause = {"trigger_type": trigger, "trigger_source": source[:_LONGEST_SOURCE], "reason": reason}
    events = [CacheInvalidationEvent(cache_entry_id=pk, created_at=now, **cause) for pk in ids]
    CacheInvalidationEvent.objects.bulk_create(events, batch_size=1000)
    return len(ids)


@transaction.atomic
def mark_outdated(*, entry_id: UUID, now: datetime, source: str = "judge") -> None:
    """Act on the judge's ruling. Only staff change a global entry, so that one is just flagged."""
    entry = locks.lock_entry(entry_id)
    reason = "The judge found this answer out of date."
    if entry and entry.is_global:
        flag = Flag(entry=entry, comment=reason, created_at=now)
        Flag.objects.bulk_create([flag], ignore_conflicts=True)
    elif entry:
        entries = AnswerCache.objects.filter(pk=entry_id)
        trigger = InvalidationTrigger.SEMANTIC_CONFLICT
        invalidate(entries, trigger=trigger, reason=reason, source=source, now=now)


@transaction.atomic
def override_answers(*, questions: Sequence[str], source: str, now: datetime) -> None:
    """Outdate all users' answers to these questions. Call it in the transaction of the edit.

    The same wordings are invalidated here, and similar ones before they are next served (see
    `screening.py`), so the cost does not grow with the number of cached answers.
    """
    # Under the lock, overrides commit in the order of their ids.
    locks.lock_faq()
    hashes = [question_hash(question) for question in questions]
    texts = {"texts": list(questions), "terms": [" ".join(terms(text)) for text in questions]}
    origin = {"source": source[:_LONGEST_SOURCE], "now": now}
    sql.execute(_RECORD_OVERRIDES, {**texts, **origin, "hashes": hashes})
    same = AnswerCache.objects.filter(pk__in=[pk for (pk,) in sql.rows(_WITH_HASHES, [hashes])])
    invalidate(same, trigger=InvalidationTrigger.MANUAL, reason=OVERRIDDEN, source=source, now=now)
    Phrasing.objects.filter(kind=PhrasingKind.ALIAS, question_hash__in=hashes).delete()
