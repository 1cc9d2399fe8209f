from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.utils import timezone

from apps.answercache.faq.builtin import builtin_faq
from apps.answercache.faq.files import importing, reading
from apps.answercache.faq.files.planning import Effect, Plan
from apps.answercache.faq.writing import Stamp
from apps.core.commands import AppCommand


class Command(AppCommand):
    help = "Load the built-in FAQ, or a JSON, CSV, xlsx, Markdown or HTML file."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", nargs="?", type=Path, help="Omit it for the built-in FAQ.")
        parser.add_argument("--replace", action="store_true", help="Retire entries it lacks.")
        parser.add_argument("--dry-run", action="store_true", help="Report, and write nothing.")

    def handle(self, *, file: Path | None, replace: bool, dry_run: bool, **options: Any) -> None:
        faq = reading.read_path(Path(file)) if file else builtin_faq()
        if dry_run:
            self._list_changes(importing.preview_import(file=faq, replaces=replace))
            return
        source = Path(file).name if file else "the built-in FAQ"
        stamp = Stamp(None, f"Import of {source}", timezone.now())
        self._report(importing.import_file(file=faq, replaces=replace, stamp=stamp), "Global FAQ")

    def _list_changes(self, plan: Plan) -> None:
        for step in plan.steps:
            if step.outcome is not Effect.UNCHANGED:
                self.stdout.write(f"{step.outcome:>9}  {step.edit.content.question}")
        self._report(plan, "Dry run, nothing written")

    def _report(self, plan: Plan, heading: str) -> None:
        for warning in plan.warnings:
            self.stderr.write(f"Warning: {warning}", self.style.WARNING)
        awaiting = sum(not content.answer for content in plan.live)
        state = f"{len(plan.live) - awaiting} served, {awaiting} awaiting an answer"
        self.stdout.write(f"{heading}: {plan.summary}. In all, {state}.")
        if plan.counts[Effect.KEPT]:
            self.stdout.write("Kept entries were edited or retired, and stay as they were left.")
