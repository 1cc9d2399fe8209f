"""Measures the wrong-hit rate, and holds the matchers to the error budget."""

from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Count, Q, Sum

from apps.answercache import error_rate, invalidation, judge, locks
from apps.answercache.error_rate import WrongHitRate
from apps.answercache.judge import Ruling
from apps.answercache.models import (
    AnswerCache,
    Audit,
    AuditSource,
    Phrasing,
    PhrasingKind,
    SimilarHitTally,
    StrictnessChange,
)
from apps.core import versions
from apps.core.normalize import question_hash
from apps.providers.run import Run

WINDOW = timedelta(days=30)
REPORTS_PER_USER = 3


def wrong_hit_rate(since: datetime, until: datetime | None = None) -> WrongHitRate:
    audits = Audit.objects.filter(created_at__gte=since, is_wrong__isnull=False)
    hours = SimilarHitTally.objects.filter(hour__gt=since - timedelta(hours=1))
    if until is not None:
        audits, hours = audits.filter(created_at__lt=until), hours.filter(hour__lt=until)
    counts = audits.aggregate(
        audited=Count("pk", filter=Q(source=AuditSource.SAMPLE)),
        audited_wrong=Count("pk", filter=Q(source=AuditSource.SAMPLE, is_wrong=True)),
        reported=Count("pk", filter=Q(source=AuditSource.FEEDBACK)),
    )
    served = hours.aggregate(total=Sum("served", default=0))["total"]
    return error_rate.estimate(served=int(served), **counts)


def strictness() -> float:
    change = StrictnessChange.objects.order_by("pk").last()
    return change.strictness if change else 0.0


def count_report(*, entry: AnswerCache, user_id: int, now: datetime) -> bool:
    """Count a user's "wrong" on a similar match, unless they have used up their allowance."""
    reports = Audit.objects.filter(user_id=user_id, source=AuditSource.FEEDBACK)
    if reports.filter(created_at__gt=now - WINDOW).count() >= REPORTS_PER_USER:
        return False
    source = AuditSource.FEEDBACK
    Audit.objects.create(entry=entry, user_id=user_id, source=source, is_wrong=True, created_at=now)
    return True


def judge_sample(*, audit_id: int, now: datetime) -> None:
    """A sample that cannot be judged is dropped: it says nothing either way."""
    pending = Audit.objects.filter(pk=audit_id, is_wrong=None)
    audit = pending.select_related("entry").first()
    entry = audit.entry if audit else None
    ruling = _rule(entry, audit.question) if audit and entry and entry.answer_text else None
    if audit is None or entry is None or ruling is None:
        pending.delete()
        return
    pending.update(is_wrong=ruling is Ruling.DIFFERENT, question="")
    if ruling is Ruling.OUTDATED:
        invalidation.mark_outdated(entry_id=entry.pk, source="audit", now=now)
    elif ruling is Ruling.DIFFERENT:
        approved = Phrasing.objects.filter(kind__in=[PhrasingKind.ALIAS, PhrasingKind.SUGGESTION])
        wording = question_hash(audit.question)
        approved.filter(entry=entry, user_id=audit.user_id, question_hash=wording).delete()
        adjust_strictness(now=now)


@transaction.atomic
def adjust_strictness(*, now: datetime) -> None:
    locks.lock_faq()
    last = StrictnessChange.objects.order_by("pk").last()
    current = last.strictness if last else 0.0
    held_for = min(WINDOW, now - last.created_at) if last else WINDOW
    # The audit that caused the last change bears that change's time, and must not count twice.
    evidence = wrong_hit_rate(now - held_for + timedelta.resolution)
    budget = settings.ERROR_BUDGET
    wanted = error_rate.next_strictness(current, evidence, budget=budget, held_for=held_for)
    if wanted != current:
        StrictnessChange.objects.create(
            strictness=wanted, wrong_hit_rate=evidence.rate, created_at=now
        )
        versions.bump_shared("faq")


def _rule(entry: AnswerCache, asked: str) -> Ruling | None:
    return judge.rule(
        cached_question=entry.question_text, cached_answer=entry.answer_text, asked=asked, run=Run()
    )
