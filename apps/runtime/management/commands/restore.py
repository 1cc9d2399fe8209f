from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError

from apps.core import redis
from apps.core.commands import AppCommand
from apps.runtime import backups, database
from apps.runtime.up.stack import sole_run
from config.home import Home


class Command(AppCommand):
    help = "Load a file made by `backup`. Stop `up` first."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--replace", action="store_true", help="discard the home's own data")

    def handle(self, *args: Any, file: Path, replace: bool, **options: Any) -> None:
        backups.require_embedded()
        home = Home(settings.HOME)
        with sole_run(home), database.available(with_tables=False):
            if not (replace or database.is_blank()):
                raise CommandError(f"{home.path} holds data. Pass --replace to discard it.")
            try:
                backups.restore_backup(home=home, source=file)
            except OSError as error:
                raise CommandError(f"Cannot restore {file}: {error.strerror}.") from error
            if "redis" in settings.EMBEDDED_SERVERS:
                redis.attempt(lambda client: client.flushdb(), otherwise=None)
        self.stdout.write(f"Restored {file} into {home.path}.")
