from uuid import UUID

from celery import shared_task
from django.utils import timezone

from apps.chat import log
from apps.chat.conversations import checking
from apps.chat.conversations.freeing import free_if_independent


@shared_task
def prune_log() -> None:
    log.prune(now=timezone.now())


@shared_task
def free_answer(entry_id: str) -> None:
    free_if_independent(entry_id=UUID(entry_id))


@shared_task
def check_answer(turn_id: str) -> None:
    checking.check(turn_id=UUID(turn_id))


@shared_task
def check_overdue_answers() -> None:
    for turn_id in checking.overdue(timezone.now()):
        checking.check(turn_id=turn_id)
