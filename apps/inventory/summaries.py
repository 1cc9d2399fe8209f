"""Has the fast model improve a summary and its tags, after the document is already searchable."""

import logging
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import F

from apps.core import prompts
from apps.core.text import clean, estimate_tokens, truncate_to_tokens
from apps.core.versions import bump_own, lock_vault
from apps.inventory import clusters
from apps.inventory.extractive import MAX_TAG_CHARS, MAX_TAGS, Description, evenly
from apps.inventory.models import DocumentInventory, SummarySource
from apps.language.terms import terms
from apps.providers import registry
from apps.providers.run import Run
from apps.providers.structured import ask_json
from apps.providers.types import ChatRequest, Message, ModelError
from apps.vault.models import Chunk

logger = logging.getLogger(__name__)

RETRY_AFTER = timedelta(minutes=10)
MAX_ATTEMPTS = 3

_RETRIES_PER_BEAT = 100
_EXCERPTS = 24
# A passage's opening says what it is about. A short document is sent whole.
_OPENING_TOKENS = 100
_SHORT_DOCUMENT_TOKENS = 600
_SUMMARY_TOKENS = 200
_SCHEMA = {
    "type": "object",
    "properties": {
        "summary": {"type": "string"},
        "tags": {"type": "array", "items": {"type": "string"}},
    },
    "required": ["summary", "tags"],
    "additionalProperties": False,
}


def improve(*, inventory_id: int, now: datetime) -> None:
    """A replacement gets a new row, so a late reply finds nothing to overwrite."""
    owed = DocumentInventory.objects.filter(id=inventory_id, summary_due_at__isnull=False)
    row = owed.only("user_id", "document_id", "title", "summary_attempts").first()
    if row is None:
        return
    try:
        description = _ask_model(row)
    except ModelError as error:
        logger.warning("Could not summarise document %s: %s", row.document_id, error.code)
        gives_up = error.is_permanent or row.summary_attempts + 1 >= MAX_ATTEMPTS
        due_at = None if gives_up else now + RETRY_AFTER
        owed.update(summary_attempts=F("summary_attempts") + 1, summary_due_at=due_at)
        return
    if description:
        _save(row, description, now)
    else:
        owed.update(summary_due_at=None)


def claim_overdue(now: datetime) -> list[int]:
    """Rows whose task was lost or failed. Each is left alone for a while after this."""
    overdue = DocumentInventory.objects.filter(summary_due_at__lte=now).order_by("summary_due_at")
    ids = list(overdue.values_list("id", flat=True)[:_RETRIES_PER_BEAT])
    for row_id in ids:
        overdue.filter(id=row_id).update(summary_due_at=now + RETRY_AFTER)
    return ids


def read_description(reply: dict[str, Any], source: str) -> Description | None:
    """None for junk: no usable tag, a word on repeat, or nothing in common with the document."""
    summary = truncate_to_tokens(" ".join(clean(reply["summary"]).split()), _SUMMARY_TOKENS)
    tidied = (" ".join(clean(tag).lower().split()) for tag in reply["tags"])
    tags = [
        t for t in dict.fromkeys(tidied) if len(t) <= MAX_TAG_CHARS and any(map(str.isalpha, t))
    ]
    words = terms(summary)
    is_varied = len(set(words)) >= max(2, len(words) / 3)
    is_grounded = not set(terms(source)).isdisjoint([*words, *terms(" ".join(tags))])
    return Description(summary, tags[:MAX_TAGS]) if tags and is_varied and is_grounded else None


def _ask_model(row: DocumentInventory) -> Description | None:
    model = registry.fast_model()
    excerpts = _excerpts(row)
    if model is None or not excerpts:
        return None
    reply = ask_json(model, _request(row.title, excerpts), Run())
    return read_description(reply, "\n".join([row.title, *excerpts])) if reply else None


def _excerpts(row: DocumentInventory) -> list[str]:
    chunks = Chunk.objects.filter(document_id=row.document_id).order_by("position")
    positions = evenly(range(chunks.count()), _EXCERPTS)
    texts = list(chunks.filter(position__in=positions).values_list("text", flat=True))
    if sum(map(estimate_tokens, texts)) <= _SHORT_DOCUMENT_TOKENS:
        return texts
    tokens = max(_OPENING_TOKENS, _SHORT_DOCUMENT_TOKENS // len(texts))
    return [truncate_to_tokens(text, tokens) for text in texts]


def _request(title: str, excerpts: Sequence[str]) -> ChatRequest:
    document = prompts.render("inventory/summarise", title=title, excerpts=excerpts)
    return ChatRequest(
        system=prompts.render("inventory/summarise_system", max_tags=MAX_TAGS),
        messages=[Message("user", document)],
        max_tokens=2 * _SUMMARY_TOKENS,
        json_schema=_SCHEMA,
        explains_schema=True,
    )


@transaction.atomic
def _save(row: DocumentInventory, description: Description, now: datetime) -> None:
    lock_vault(row.user_id)
    current = DocumentInventory.objects.filter(id=row.id)
    for cluster_id in current.values_list("topic_cluster_id", flat=True):
        current.update(
            auto_summary=description.summary,
            topic_tags=description.tags,
            summary_source=SummarySource.MODEL,
            summary_due_at=None,
            updated_at=now,
        )
        clusters.refresh(user_id=row.user_id, cluster_id=cluster_id)
        bump_own("inventory", row.user_id)
