from typing import Any

from apps.chat import knowledge
from apps.chat.conversations import services
from apps.providers.embedding.reembedding import Progress
from apps.vault.models import Document


def on_document_changed(document: Document, **_: Any) -> None:
    services.mark_stale(document=document)


def on_document_deleting(document: Document, **_: Any) -> None:
    services.mark_stale(document=document)
    services.erase_excerpts(document=document)


def on_reembed_requested(progress: Progress, **_: Any) -> None:
    knowledge.reembed_notes(progress=progress)
