from uuid import UUID

from celery import shared_task
from django.utils import timezone

from apps.answercache.citing.services import prune_uncited
from apps.answercache.faq import fitting, generation, suggestions
from apps.answercache.invalidation import outdated, retirement
from apps.answercache.quality import audit
from apps.core.queue import enqueue


@shared_task
def refit_faq() -> None:
    fitting.refit(now=timezone.now())
    if generation.is_due():
        enqueue(write_phrasings)


@shared_task
def write_phrasings() -> None:
    if generation.catch_up(now=timezone.now()):
        enqueue(refit_faq)


@shared_task
def retire_decayed() -> None:
    now = timezone.now()
    retirement.retire_decayed(now=now)
    retirement.prune(now=now)
    prune_uncited(now=now)
    audit.adjust_strictness(now=now)


@shared_task
def adjust_strictness() -> None:
    audit.adjust_strictness(now=timezone.now())


@shared_task
def judge_audit(audit_id: int) -> None:
    audit.judge_sample(audit_id=audit_id, now=timezone.now())


@shared_task
def judge_near_miss(phrasing_id: int) -> None:
    suggestions.judge_near_miss(phrasing_id=phrasing_id)


@shared_task
def check_conflict(entry_id: str, chunk_id: int) -> None:
    outdated.check_conflict(entry_id=UUID(entry_id), chunk_id=chunk_id, now=timezone.now())
