from celery import shared_task
from django.utils import timezone

from apps.widget import visitors


@shared_task
def erase_visitors() -> None:
    visitors.erase_overdue(now=timezone.now())
