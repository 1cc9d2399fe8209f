from celery import shared_task

from apps.encyclopedia import embedding
from apps.providers.types import ModelError


@shared_task(autoretry_for=(ModelError,), retry_backoff=30, max_retries=8)
def embed_entries() -> None:
    embedding.embed_lacking()
