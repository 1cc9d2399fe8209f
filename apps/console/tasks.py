from celery import shared_task
from django.utils import timezone

from apps.console.candidates.consistency import compare_answers
from apps.console.candidates.grouping import group_questions
from apps.console.dashboard.tallies import fold_log
from apps.console.gaps.counting import find_gaps, newest_lookup
from apps.console.proposals import runs
from apps.core import redis
from apps.core.queue import enqueue

_RUNNING = "candidates:running"
_LONGEST_RUN_SECONDS = 240


@shared_task
def tally_lookups() -> None:
    fold_log(now=timezone.now())


@shared_task
def find_candidates() -> None:
    """Both beat and the Gaps page ask for it, so a run gives way to one that is under way."""
    if not redis.claim(_RUNNING, seconds=_LONGEST_RUN_SECONDS):
        return
    try:
        now, read_to = timezone.now(), newest_lookup()
        group_questions(now=now)
        find_gaps(read_to=read_to, now=now)
        compare_answers()
    finally:
        redis.release(_RUNNING)


@shared_task
def propose_entries(run_id: int) -> None:
    runs.carry_out(run_id=run_id, now=timezone.now())


@shared_task
def propose_overdue_entries() -> None:
    for run_id in runs.overdue(timezone.now()):
        enqueue(propose_entries, run_id)
