"""Measures the wrong-hit rate, and holds the matchers to the error budget."""

from collections import defaultdict
from datetime import datetime, timedelta
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import Count, Q, Sum

from apps.accounts.models import User
from apps.answercache import judge, locks
from apps.answercache.invalidation.outdated import mark_outdated
from apps.answercache.judge import Ruling
from apps.answercache.lookup import past_verdicts
from apps.answercache.models import (
    AnswerCache,
    Audit,
    AuditSource,
    JudgedMatch,
    Phrasing,
    PhrasingKind,
    SimilarHitTally,
    StrictnessChange,
)
from apps.answercache.quality import error_rate
from apps.answercache.quality.error_rate import WrongHitRate
from apps.core import versions
from apps.core.memo import Memo
from apps.language.normalize import question_hash
from apps.providers.run import Run

WINDOW = timedelta(days=30)
REPORTS_PER_USER = 3
_MOST_VERDICTS = 2000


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


_strictness: Memo[None, float] = Memo(lambda *_: strictness())


def strictness_at(faq_version: int) -> float:
    """For every tier's matcher. Each change of strictness moves the FAQ's version."""
    return _strictness.get(None, faq_version) if faq_version else 0.0


def count_report(*, entry: AnswerCache | None, user_id: int, now: datetime) -> bool:
    """Count a user's "wrong" on a similar match, unless they have used up their allowance."""
    if User.objects.filter(pk=user_id, is_visitor=True).exists():
        return False
    reports = Audit.objects.filter(user_id=user_id, source=AuditSource.FEEDBACK)
    if reports.filter(created_at__gt=now - WINDOW).count() >= REPORTS_PER_USER:
        return False
    source = AuditSource.FEEDBACK
    Audit.objects.create(entry=entry, user_id=user_id, source=source, is_wrong=True, created_at=now)
    return True


def is_next_in_line(limit: float | None, faq_version: int) -> bool:
    """Whether one step less strictness would have served this unsure match."""
    return limit is not None and limit > strictness_at(faq_version) - error_rate.STEP


def note_verdict(*, user_id: int, ruling: Ruling, now: datetime) -> None:
    applies = ruling is Ruling.APPLIES
    JudgedMatch.objects.create(user_id=user_id, applies=applies, created_at=now)


def judge_sample(*, audit_id: int, now: datetime) -> None:
    """A sample that cannot be judged is dropped: it says nothing either way."""
    pending = Audit.objects.filter(pk=audit_id, is_wrong=None)
    audit = pending.select_related("entry").first()
    ruling = _rule(audit) if audit else None
    if audit is None or ruling is None:
        pending.delete()
        return
    pending.update(is_wrong=ruling is Ruling.DIFFERENT, question="", article=None)
    article_id = UUID(audit.article["id"]) if audit.article else None
    if ruling is Ruling.OUTDATED:
        mark_outdated(entry_id=audit.entry_id, article_id=article_id, source="audit", now=now)
    elif ruling is Ruling.DIFFERENT:
        approved = Phrasing.objects.filter(kind__in=[PhrasingKind.ALIAS, PhrasingKind.SUGGESTION])
        wording = question_hash(audit.question)
        approved.filter(entry=audit.entry, user_id=audit.user_id, question_hash=wording).delete()
        past_verdicts.withdraw_approval(audit.entry_id or article_id, wording)
        adjust_strictness(now=now)


@transaction.atomic
def adjust_strictness(*, now: datetime) -> None:
    locks.lock_faq()
    last = StrictnessChange.objects.order_by("pk").last()
    current = last.strictness if last else 0.0
    held_for = min(WINDOW, now - last.created_at) if last else WINDOW
    # The audit that caused the last change bears that change's time, and must not count twice.
    since = now - held_for + timedelta.resolution
    evidence = wrong_hit_rate(since)
    wanted = error_rate.next_strictness(
        current,
        evidence,
        budget=settings.ERROR_BUDGET,
        held_for=held_for,
        next_in_line=_verdicts_next_in_line(since),
    )
    if wanted != current:
        StrictnessChange.objects.create(
            strictness=wanted, wrong_hit_rate=evidence.rate, created_at=now
        )
        versions.bump_shared("faq")


def _verdicts_next_in_line(since: datetime) -> list[bool]:
    """Each user's newest, so that no user outweighs the others."""
    near = JudgedMatch.objects.filter(created_at__gte=since, user__is_visitor=False)
    by_user = defaultdict(list)
    for user_id, applies in near.order_by("-pk").values_list("user", "applies")[:_MOST_VERDICTS]:
        by_user[user_id].append(applies)
    return [each for own in by_user.values() for each in own[: error_rate.VERDICTS_PER_USER]]


def _rule(audit: Audit) -> Ruling | None:
    if audit.article:
        question, answer = audit.article["question"], audit.article["answer"]
    elif audit.entry and audit.entry.answer_text:
        question, answer = audit.entry.question_text, audit.entry.answer_text
    else:
        return None
    return judge.rule(
        cached_question=question, cached_answer=answer, asked=audit.question, run=Run()
    )
