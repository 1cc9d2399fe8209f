"""Gives wordings a vector from the current embedder. Each row commits, so a run can resume."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.db.models import QuerySet

from apps.answercache.models import Override, Phrasing
from apps.providers import registry
from apps.providers.types import ModelError

Rows = QuerySet[Phrasing] | QuerySet[Override]

_BATCH = 64
_FEW = 16


def embed_all(rows: Rows, progress: Callable[[int, int], Any] = lambda done, total: None) -> None:
    lacking = rows.exclude(embedder=registry.embedder().id).order_by("pk")
    total, done, last = lacking.count(), 0, 0
    while batch := list(lacking.filter(pk__gt=last).values_list("pk", "text")[:_BATCH]):
        _embed(rows, batch, deadline_seconds=None)
        done, last = done + len(batch), batch[-1][0]
        progress(done, max(done, total))


def embed_few(rows: Rows) -> None:
    """For a request's path: a handful of rows that never had a vector, and no error."""
    batch = list(rows.filter(embedder="").values_list("pk", "text")[:_FEW])
    if batch:
        with suppress(ModelError):
            _embed(rows, batch, deadline_seconds=settings.QUERY_EMBEDDING_SECONDS)


def _embed(rows: Rows, batch: Sequence[tuple[int, str]], deadline_seconds: float | None) -> None:
    embedder = registry.embedder()
    embedded = embedder.embed([text for _, text in batch], deadline_seconds=deadline_seconds)
    for (pk, text), vector in zip(batch, embedded, strict=True):
        # Staff may have reworded the row meanwhile.
        rows.filter(pk=pk, text=text).update(embedding=vector, embedder=embedder.id)
