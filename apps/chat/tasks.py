from celery import shared_task
from django.utils import timezone

from apps.chat import log


@shared_task
def prune_log() -> None:
    log.prune(now=timezone.now())
