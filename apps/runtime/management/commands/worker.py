import warnings
from argparse import ArgumentParser
from typing import Any

from celery import signals
from celery.exceptions import SecurityWarning
from django.core.management.base import BaseCommand

from apps.runtime import workers
from apps.runtime.webserver import scratch
from config.celery import app


class Command(BaseCommand):
    help = "Run a Celery worker for one queue. An installation needs one for each."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("queue", choices=workers.QUEUES)

    def handle(self, *args: Any, queue: str, **options: Any) -> None:
        # Celery's warning is about pickled tasks, and this worker accepts only JSON.
        warnings.filterwarnings("ignore", category=SecurityWarning)
        signals.worker_ready.connect(lambda **_: workers.start_heartbeat(queue), weak=False)
        scratch.choose_temporary_folder()
        workers.prepare(queue)
        app.start(workers.celery_arguments(queue))
