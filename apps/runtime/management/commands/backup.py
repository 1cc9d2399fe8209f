from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError

from apps.core.commands import AppCommand
from apps.runtime import backups, database
from config.home import Home


class Command(AppCommand):
    help = "Save the database, uploads and secret key to a zip file. Works while `up` runs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        backups.require_embedded()
        if file.exists():
            raise CommandError(f"{file} exists already. Choose another name.")
        with database.available(with_tables=False):
            if database.is_blank():
                raise CommandError(f"{settings.HOME} holds no data. Is DEPTHAWARE_HOME right?")
            try:
                backups.write_backup(home=Home(settings.HOME), target=file)
            except OSError as error:
                raise CommandError(f"Cannot write {file}: {error.strerror}.") from error
        self.stdout.write(f"Saved {file}. It holds users' documents, so keep it private.")
