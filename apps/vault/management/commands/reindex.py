from collections import Counter
from typing import Any

from django.core.management.base import CommandError, CommandParser

from apps.accounts.services import get_user
from apps.vault import selectors
from apps.vault.indexing.reindexing import Outcome, reindex
from apps.vault.management.progress import ProgressCommand
from apps.vault.models import Document


class Command(ProgressCommand):
    help = "Read stored documents again with today's extraction. They stay searchable meanwhile."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--user", metavar="NAME", help="only this user's documents")

    def handle(self, *args: Any, user: str | None, **options: Any) -> None:
        chosen = Document.objects if user is None else selectors.documents_of(get_user(user).pk)
        documents = chosen.select_related("user").order_by("created_at")
        counts: Counter[Outcome] = Counter()
        for document in self.with_bar(list(documents.only("path", "file_name", "user__username"))):
            report = reindex(document.pk)
            counts[report.outcome] += 1
            name = f"{document.path_or_name} ({document.user.username}, {document.pk})"
            self.show_notes(name, report.notes, is_failure=report.outcome == Outcome.FAILED)
        self.stdout.write(", ".join(f"{counts[it]:,} {it}" for it in Outcome) + ".")
        if failed := counts[Outcome.FAILED]:
            raise CommandError(f"{failed:,} of {counts.total():,} documents failed.")
