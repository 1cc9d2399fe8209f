from celery import shared_task
from django.utils import timezone

from apps.console.candidates.consistency import compare_answers
from apps.console.candidates.grouping import group_questions
from apps.console.dashboard.tallies import fold_log


@shared_task
def tally_lookups() -> None:
    fold_log(now=timezone.now())


@shared_task
def find_candidates() -> None:
    group_questions(now=timezone.now())
    compare_answers()
