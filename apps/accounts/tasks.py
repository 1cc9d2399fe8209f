from celery import shared_task
from django.utils import timezone

from apps.accounts import tokens


@shared_task
def delete_expired_tokens() -> None:
    tokens.delete_expired(now=timezone.now())
