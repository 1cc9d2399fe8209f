"""Drafts follow their owner's vault, inside the document's own transaction."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from django.conf import settings
from django.utils import timezone

from apps.answercache.closeness import Passages
from apps.core import sql
from apps.encyclopedia import drafts, embedding, selectors
from apps.encyclopedia.models import Entry
from apps.vault.models import Chunk, Document

# Plain SQL, since an import asks for every file.
_ANY_DRAFT = sql.Prepared(
    "SELECT 1 FROM encyclopedia_entry WHERE owner_id = %s AND status = 'draft' LIMIT 1"
)


def retire_citing(document: Document, **kwargs: Any) -> None:
    citing = selectors.own_drafts(document.user_id).filter(source_documents=document)
    drafts.retire(citing, timezone.now())


def erase_citing(document: Document, **kwargs: Any) -> None:
    """Retired drafts hold the document's text too."""
    Entry.objects.filter(owner_id=document.user_id, source_documents=document).delete()


def retire_on_topic(document: Document, chunks: Sequence[Chunk] = (), **kwargs: Any) -> None:
    if not sql.rows(_ANY_DRAFT, [document.user_id]):
        return
    own = selectors.own_drafts(document.user_id)
    questions = list(own.values_list("pk", "question", "embedding", "embedder"))
    if not (questions and (chunks := chunks or list(document.chunks.all()))):
        return
    texts = [f"{document.title}\n{chunk.text}" for chunk in chunks]
    passages = Passages(texts, np.array([chunk.embedding for chunk in chunks], dtype=np.float32))
    # The lower of the cache's two thresholds, since no judge looks at drafts for conflicts.
    bears_on = partial(passages.bear_on, threshold=settings.CACHE_CONFLICT_SIMILARITY)
    close = [
        pk
        for pk, question, vector, embedder in questions
        if bears_on(question, vector if embedder == chunks[0].embedder else None)
    ]
    drafts.retire(own.filter(pk__in=close), timezone.now())


def export_drafts(user_id: int, **kwargs: Any) -> dict[str, Any]:
    return selectors.export(user_id)


def reembed_entries(progress: Callable[[str, int, int], object], **kwargs: Any) -> None:
    embedding.embed_lacking(partial(progress, "Encyclopedia entries"))
