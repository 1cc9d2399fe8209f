"""Loads an evaluation corpus into a user's vault, through the real services."""

from pathlib import Path
from uuid import UUID

from apps.accounts.models import User
from apps.vault import services
from apps.vault.indexing import job
from apps.vault.models import Document, Revision, State
from benchmarks.harness import read_jsonl


def load_vault(data: Path, corpus: str) -> tuple[int, dict[UUID, str]]:
    """The owner's id, and each document's id in the corpus. What is there already is kept."""
    user, _ = User.objects.get_or_create(username=corpus)
    rows = read_jsonl(data / "vault" / f"{corpus}-documents.jsonl")
    files = {f"{number}.txt": row for number, row in enumerate(rows)}
    documents = Document.objects.filter(user=user)
    present = set(documents.values_list("file_name", flat=True))
    for name, row in files.items():
        if name not in present:
            content = row["text"].encode()
            services.add_document(
                user_id=user.pk, title=row["title"][:300], file_name=name, content=content
            )
    for revision in Revision.objects.filter(document__user=user, state=State.WAITING).only("pk"):
        job.index_revisions([revision.pk])
    return user.pk, {
        key: files[name]["id"] for key, name in documents.values_list("pk", "file_name")
    }
