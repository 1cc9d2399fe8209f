from typing import Any

from django.core.management.base import BaseCommand, CommandError

from apps.core.errors import AppError


class AppCommand(BaseCommand):
    """Shows an `AppError` as one line and a failing exit status, not a traceback."""

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except AppError as error:
            raise CommandError(str(error)) from error
