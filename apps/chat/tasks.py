from uuid import UUID

from celery import shared_task
from django.utils import timezone

from apps.chat import log
from apps.chat.conversations.freeing import free_if_independent


@shared_task
def prune_log() -> None:
    log.prune(now=timezone.now())


@shared_task
def free_answer(entry_id: str) -> None:
    free_if_independent(entry_id=UUID(entry_id))
