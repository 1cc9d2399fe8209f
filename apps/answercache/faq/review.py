"""The entries that need a curator's eye. Global entries are never evicted, only queued here."""

from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Coalesce

from apps.answercache.faq.selectors import live_entries
from apps.answercache.models import FaqEntry, Flag, Vote

FEWEST_HITS = 5
TRIAL = timedelta(days=30)
LONGEST_IDLE = timedelta(days=60)
LOWEST_ACCEPTANCE = 0.5


def open_flags() -> QuerySet[Flag]:
    flags = Flag.objects.filter(resolved_at=None, entry__in=live_entries())
    return flags.select_related("entry").order_by("entry__question_text", "created_at")


def awaiting_answer() -> QuerySet[FaqEntry]:
    return live_entries().filter(is_awaiting_answer=True).order_by("category", "question_text")


def poorly_accepted() -> QuerySet[FaqEntry]:
    """An entry that staff have edited or kept returns only once someone rejects it again."""
    rejections = Vote.objects.filter(
        entry=OuterRef("pk"), is_accepted=False, created_at__gte=OuterRef("last_validated_at")
    )
    entries = FaqEntry.objects.served().filter(acceptance_rate__lt=LOWEST_ACCEPTANCE)
    return entries.filter(Exists(rejections)).order_by("acceptance_rate")


def rarely_used(now: datetime) -> QuerySet[FaqEntry]:
    entries = _unprotected(now).filter(created_at__lte=now - TRIAL, hit_count__lt=FEWEST_HITS)
    return entries.order_by("hit_count", "created_at")


def idle(now: datetime) -> QuerySet[FaqEntry]:
    entries = _unprotected(now).alias(idle_since=Coalesce("last_hit_at", "created_at"))
    return entries.filter(idle_since__lte=now - LONGEST_IDLE).order_by("idle_since")


def due_for_review(now: datetime) -> QuerySet[FaqEntry]:
    return FaqEntry.objects.served().filter(review_on__lte=now.date()).order_by("review_on")


def _unprotected(now: datetime) -> QuerySet[FaqEntry]:
    return FaqEntry.objects.served().filter(is_pinned=False).exclude(review_on__gt=now.date())
