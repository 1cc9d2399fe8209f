from celery import shared_task
from django.utils import timezone

from apps.core.queue import enqueue
from apps.inventory import clusters, summaries


@shared_task
def improve_summary(inventory_id: int) -> None:
    summaries.improve(inventory_id=inventory_id, now=timezone.now())


@shared_task
def maintain() -> None:
    now = timezone.now()
    for inventory_id in summaries.claim_overdue(now):
        enqueue(improve_summary, inventory_id)
    for user_id in clusters.users_due_a_rebuild(now):
        clusters.rebuild(user_id=user_id, now=now)
