from collections.abc import Callable
from typing import Any

from apps.chat import conversations, knowledge
from apps.vault.models import Document


def on_document_changed(document: Document, **_: Any) -> None:
    conversations.mark_stale(document=document)


def on_document_deleting(document: Document, **_: Any) -> None:
    conversations.mark_stale(document=document)
    conversations.erase_excerpts(document=document)


def on_reembed_requested(progress: Callable[[str, int, int], None], **_: Any) -> None:
    knowledge.reembed_notes(progress=progress)
