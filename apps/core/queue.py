import logging
from typing import Any

from celery import Task
from django.db import transaction
from kombu.exceptions import OperationalError

from apps.core import redis

logger = logging.getLogger(__name__)


def enqueue(task: "Task[Any, Any]", *args: str | int | float | None, delay: float = 0) -> None:
    """Queue a task after commit. A lost message is no error: beat finds work that must happen."""

    def publish() -> None:
        if not redis.is_up():
            return
        try:
            task.apply_async(args, countdown=delay or None)  # type: ignore[arg-type]
        except OperationalError:
            logger.warning("Could not queue %s", task.name)

    transaction.on_commit(publish)
