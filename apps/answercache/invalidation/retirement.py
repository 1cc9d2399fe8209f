"""The daily sweep. Lookups refuse a spent entry by themselves; this records it and tidies up."""

from dataclasses import fields
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db.models import Q, QuerySet

from apps.answercache.invalidation import decay
from apps.answercache.invalidation.decay import Standing
from apps.answercache.invalidation.services import Cause, invalidate
from apps.answercache.models import (
    AnswerCache,
    AnswerCacheScope,
    Audit,
    JudgedMatch,
    Override,
    Phrasing,
    PhrasingKind,
    Vote,
)

_BATCH = 2000
_KEEP = timedelta(days=90)
_KEEP_EVIDENCE = timedelta(days=400)


def retire_decayed(*, now: datetime) -> int:
    own = AnswerCache.objects.filter(scope=AnswerCacheScope.USER, is_valid=True)
    aged = own.filter(Q(expires_at__lte=now) | Q(last_validated_at__lt=now - decay.FRESH_FOR))
    rows = aged.order_by("pk").values_list("pk", *(field.name for field in fields(Standing)))
    retired, batch = 0, list(rows[:_BATCH])
    while batch:
        retired += _retire_spent(batch, now)
        batch = list(rows.filter(pk__gt=batch[-1][0])[:_BATCH])
    return retired


def prune(*, now: datetime) -> None:
    own = AnswerCache.objects.filter(scope=AnswerCacheScope.USER)
    _delete_in_batches(own.filter(is_valid=False, invalidated_at__lt=now - _KEEP))
    unjudged = Q(is_wrong=None, created_at__lt=now - timedelta(days=1))
    Audit.objects.filter(unjudged | Q(created_at__lt=now - _KEEP_EVIDENCE)).delete()
    Vote.objects.filter(created_at__lt=now - _KEEP_EVIDENCE).delete()
    JudgedMatch.objects.filter(created_at__lt=now - _KEEP).delete()
    suggested = [PhrasingKind.NEAR_MISS, PhrasingKind.SUGGESTION]
    Phrasing.objects.filter(kind__in=suggested, created_at__lt=now - _KEEP).delete()
    # An override is needed for as long as an entry made before it can live.
    lifetime = timedelta(days=settings.CACHE_EXPIRY_DAYS + 1)
    Override.objects.filter(created_at__lt=now - max(lifetime, _KEEP)).delete()


def _retire_spent(rows: list[tuple[Any, ...]], now: datetime) -> int:
    floor = settings.CACHE_RETIRE_CONFIDENCE
    ids = [pk for pk, *rest in rows if decay.is_spent(Standing(*rest), now, retire_under=floor)]
    entries = AnswerCache.objects.filter(pk__in=ids)
    return invalidate(entries, Cause.SPENT, now)


def _delete_in_batches(entries: QuerySet[AnswerCache]) -> None:
    while ids := list(entries.values_list("pk", flat=True)[:_BATCH]):
        AnswerCache.objects.filter(pk__in=ids).delete()
