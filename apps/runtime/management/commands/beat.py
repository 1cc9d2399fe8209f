from typing import Any

from django.core.management.base import BaseCommand

from config.celery import app


class Command(BaseCommand):
    help = "Run the scheduler of periodic tasks. An installation needs exactly one."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        app.start(["--quiet", "beat"])
