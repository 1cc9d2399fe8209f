from celery import shared_task
from django.utils import timezone

from apps.core.queue import enqueue
from apps.encyclopedia import embedding, rechecking
from apps.providers.types import ModelError


@shared_task(autoretry_for=(ModelError,), retry_backoff=30, max_retries=8)
def embed_entries() -> None:
    embedding.embed_lacking()


@shared_task
def check_passage(passage_id: int) -> None:
    rechecking.check(passage_id=passage_id)


@shared_task
def check_overdue_passages() -> None:
    for passage_id in rechecking.overdue(timezone.now()):
        enqueue(check_passage, passage_id)
