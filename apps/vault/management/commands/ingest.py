import sys
from collections import Counter
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser
from tqdm import tqdm

from apps.accounts.services import ensure_user
from apps.core.commands import AppCommand
from apps.vault.importing import Change, FileReport, Importer
from apps.vault.importing.listing import list_files


class Command(AppCommand):
    help = "Add files or folders to a user's vault. Run it again to pick up what changed."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
        parser.add_argument("--user", required=True, metavar="NAME", help="created if needed")

    def handle(self, *args: Any, paths: list[Path], user: str, **options: Any) -> None:
        files = list_files(paths)
        if not files:
            raise CommandError("There are no files to import. Hidden files are skipped.")
        reports = Importer(ensure_user(username=user).pk).run_listed(files)
        counts: Counter[Change] = Counter()
        # In a log, a bar that is redrawn ten times a second would drown everything else.
        interval = 0.1 if sys.stderr.isatty() else 10
        is_silent = options["verbosity"] == 0
        for report in tqdm(
            reports, total=len(files), unit="file", mininterval=interval, disable=is_silent
        ):
            counts[report.change] += 1
            self._show(report)
        self.stdout.write(", ".join(f"{counts[change]:,} {change}" for change in Change) + ".")
        if failed := counts[Change.FAILED]:
            raise CommandError(f"{failed:,} of {len(files):,} files failed.")

    def _show(self, report: FileReport) -> None:
        label = "Failed" if report.change == Change.FAILED else "Warning"
        for note in report.notes:
            with tqdm.external_write_mode(file=sys.stderr):
                self.stderr.write(f"{label}: {report.path}: {note}")
