from datetime import datetime
from functools import partial
from typing import Any
from uuid import UUID

from apps.encyclopedia import embedding, services
from apps.encyclopedia.models import Entry
from apps.providers.embedding.reembedding import Progress
from apps.vault.models import Document


def erase_citing(document: Document, **_: Any) -> None:
    """Drafts that have ended hold the document's text too."""
    Entry.objects.filter(owner_id=document.user_id, source_documents=document).delete()


def report_article(
    article_id: UUID, user_id: int | None, comment: str, now: datetime, **_: Any
) -> None:
    services.report_wrong(user_id=user_id, entry_id=article_id, comment=comment, now=now)


def reembed_entries(progress: Progress, **_: Any) -> None:
    embedding.embed_lacking(partial(progress, "Encyclopedia entries"))
