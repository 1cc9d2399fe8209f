from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from apps.answercache.faq.files import checking, reading
from apps.answercache.faq.selectors import load
from apps.answercache.models import FaqEntry
from apps.core.commands import AppCommand
from apps.core.text import one_line


class Command(AppCommand):
    help = "Run test questions against the FAQ, and fail if one is not served as expected."

    def add_arguments(self, parser: ArgumentParser) -> None:
        about = "JSON, JSON Lines, CSV or xlsx: question, and the expected key, entry or answer."
        parser.add_argument("file", type=Path, help=about)

    def handle(self, *, file: Path, **options: Any) -> None:
        content = reading.bytes_at(Path(file))
        cases, warnings = checking.read_cases(content, load(FaqEntry.objects.all()))
        for warning in warnings:
            self.stderr.write(f"Warning: {warning}", self.style.WARNING)
        kinds: Counter[str] = Counter()
        for case in cases:
            if failure := checking.check(case):
                kinds[failure.kind] += 1
                question = one_line(case.question)[:200]
                self.stdout.write(f"{case.place}: “{question}”: {failure.description}")
        self.stdout.write(f"{len(cases) - kinds.total():,} of {len(cases):,} passed.")
        if kinds:
            counts = ", ".join(f"{count:,} {kind}" for kind, count in kinds.most_common())
            raise CommandError(f"{kinds.total():,} failed: {counts}.")
