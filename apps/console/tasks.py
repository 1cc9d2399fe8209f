from celery import shared_task
from django.utils import timezone

from apps.console.candidates import services
from apps.console.dashboard.tallies import fold_log


@shared_task
def tally_lookups() -> None:
    fold_log(now=timezone.now())


@shared_task
def find_candidates() -> None:
    services.find_candidates(now=timezone.now())
