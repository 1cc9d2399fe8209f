from collections import Counter
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser
from django.db import transaction

from apps.accounts.services import ensure_user
from apps.vault import uploads
from apps.vault.editions import Progress
from apps.vault.importing.importer import FileReport, Importer, as_planned
from apps.vault.importing.listing import list_paths, source_path_of
from apps.vault.importing.planning import Absence, Change, Plan, Step, check_roots, make_plan
from apps.vault.libraries.services import ensure_library
from apps.vault.management.progress import ProgressCommand
from apps.vault.models import Document

_WOULD = {Change.ADDED: "Would add", Change.REPLACED: "Would replace"}


class Command(ProgressCommand):
    help = "Add files or folders to a vault or a library. Run it again to pick up what changed."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
        owner = parser.add_mutually_exclusive_group(required=True)
        owner.add_argument("--user", metavar="NAME", help="created if needed")
        owner.add_argument(
            "--library", metavar="NAME", help="created if needed, for every signed-in user"
        )
        parser.add_argument(
            "--exclude",
            action="append",
            default=[],
            metavar="GLOB",
            help="leave out what matches, as a line of .gitignore would; may be repeated",
        )
        switch = partial(parser.add_argument, action="store_true")
        switch("--sync", help="delete documents that came from these paths and are gone")
        switch("--allow-empty", help="let --sync go ahead when a folder is missing or empty")
        switch("--dry-run", help="say what would change, and change nothing")

    def handle(self, *args: Any, sync: bool, dry_run: bool, **options: Any) -> None:
        if options["allow_empty"] and not sync:
            raise CommandError("--allow-empty has a meaning only with --sync.")
        owner_id = partial(_owner_id, options["user"], options["library"])
        listing = list_paths(options["paths"], options["exclude"])
        progress = partial(self.with_bar, desc="Comparing", delay=2, leave=False)
        plan = make_plan(owner_id(create=False), listing, progress)
        check_roots(listing, plan, sync=sync, allow_empty=options["allow_empty"])
        self._show_absent(plan, sync=sync)
        if not plan.steps and not (sync and (plan.absent or options["allow_empty"])):
            skipped = "Hidden and excluded" if listing.excluded else "Hidden"
            raise CommandError(f"There are no files to import. {skipped} files are skipped.")
        if dry_run:
            self._rehearse(plan, sync=sync)
        else:
            importer = Importer(owner_id(create=True), on_progress=self._show_long_file)
            self._carry_out(plan, importer, sync=sync)

    def _show_long_file(self, file: Path, progress: Progress) -> None:
        self.show_progress(uploads.safe_file_name(file.name), progress.percent)

    def _rehearse(self, plan: Plan, *, sync: bool) -> None:
        deleted = self._show_deleted("Would delete", plan.gone) if sync else None
        self._show_moves("Would rename", plan)
        for step in plan.steps:
            if step.change in _WOULD:
                self.stdout.write(f"{_WOULD[step.change]}: {_new_name(step)}")
        self._sum_up(map(as_planned, plan.steps), deleted, " This was a dry run: nothing changed.")

    def _carry_out(self, plan: Plan, importer: Importer, *, sync: bool) -> None:
        deleted = self._show_deleted("Deleted", importer.delete_gone(plan)) if sync else None
        self._show_moves("Renaming", plan)
        self._sum_up(self.with_bar(importer.apply(plan), total=len(plan.steps)), deleted)

    def _show_absent(self, plan: Plan, *, sync: bool) -> None:
        for document, why in plan.absent.items():
            if why != Absence.GONE:
                self.stdout.write(f"Kept: {_old_name(document)} ({why})")
            elif not sync:
                self.stdout.write(f"Gone: {_old_name(document)} (--sync would remove its document)")

    def _show_deleted(self, label: str, documents: Iterable[Document]) -> int:
        count = 0
        for document in documents:
            self.stdout.write(f"{label}: {_old_name(document)}")
            count += 1
        return count

    def _show_moves(self, label: str, plan: Plan) -> None:
        for step in plan.steps:
            if step.is_move and step.document:
                self.stdout.write(f"{label}: {_old_name(step.document)} -> {_new_name(step)}")

    def _sum_up(self, reports: Iterable[FileReport], deleted: int | None, remark: str = "") -> None:
        """`deleted` is None unless this is a sync."""
        counts: Counter[Change] = Counter()
        for report in reports:
            counts[report.change] += 1
            name = source_path_of(report.path)
            self.show_notes(name, report.notes, is_failure=report.change == Change.FAILED)
        parts = [f"{counts[change]:,} {change}" for change in Change if change != Change.RENAMED]
        if counts[Change.RENAMED] or deleted is not None:
            parts += [f"{counts[Change.RENAMED]:,} renamed", f"{deleted or 0:,} deleted"]
        self.stdout.write(f"{', '.join(parts)}.{remark}")
        if failed := counts[Change.FAILED]:
            raise CommandError(f"{failed:,} of {counts.total():,} files failed.")


@transaction.atomic
def _owner_id(user: str, library: str | None, *, create: bool) -> int:
    """Without `create`, a new name is checked all the same, and gives the id of an empty vault."""
    owner = ensure_user(username=user) if library is None else ensure_library(name=library).holder
    transaction.set_rollback(not create)
    return owner.pk


def _old_name(document: Document) -> str:
    return document.path or document.source_path


def _new_name(step: Step) -> str:
    return step.path or source_path_of(step.file)
