from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from apps.answercache.faq.files import exporting
from apps.answercache.faq.selectors import exported_entries, load
from apps.core.commands import AppCommand
from apps.core.errors import Invalid


class Command(AppCommand):
    help = "Write the FAQ as a file that seed_global_cache reads back unchanged."

    def add_arguments(self, parser: ArgumentParser) -> None:
        about = "Ends in .json, .csv or .xlsx. Omit it for JSON on standard output."
        parser.add_argument("file", nargs="?", type=Path, help=about)

    def handle(self, *, file: Path | None, **options: Any) -> None:
        kind = Path(file).suffix.lower().removeprefix(".") if file else "json"
        if kind not in exporting.FORMATS:
            raise Invalid(f"Cannot tell the format of {file}. End it in .json, .csv or .xlsx.")
        contents = [saved.content for saved in load(exported_entries())]
        exported = exporting.FORMATS[kind](contents)
        if not file:
            self.stdout.write(exported.decode())
            return
        try:
            Path(file).write_bytes(exported)
        except OSError as error:
            raise Invalid(f"Cannot write {file}: {error.strerror}.") from error
        self.stdout.write(f"Entries written to {file}: {len(contents):,}.")
