from collections.abc import Collection
from datetime import datetime
from functools import partial
from typing import Any
from uuid import UUID

from django.db.models import Q

from apps.answercache.quality.rejection import digest_of
from apps.core.queue import enqueue
from apps.encyclopedia import embedding, services, tasks
from apps.encyclopedia.models import Entry
from apps.providers.embedding.reembedding import Progress
from apps.vault.models import Document


def erase_citing(document: Document, **_: Any) -> None:
    """Drafts that have ended hold the document's text too."""
    on_the_whole = Q(cache_entry__vault_version__isnull=False)
    Entry.objects.filter(
        Q(source_documents=document) | on_the_whole, owner_id=document.user_id
    ).delete()


def hide_rejected(user_id: int, digests: Collection[str], now: datetime, **_: Any) -> None:
    for pk, answer in Entry.objects.filter(is_shared=True).values_list("pk", "answer"):
        if digest_of(answer) in digests:
            services.report_wrong(user_id=user_id, entry_id=pk, comment="", now=now)


def report_article(
    article_id: UUID, user_id: int | None, comment: str, now: datetime, **_: Any
) -> None:
    services.report_wrong(user_id=user_id, entry_id=article_id, comment=comment, now=now)


def check_passage_later(passage_id: int, **_: Any) -> None:
    enqueue(tasks.check_passage, passage_id)


def reembed_entries(progress: Progress, **_: Any) -> None:
    embedding.embed_lacking(partial(progress, "Encyclopedia entries"))
