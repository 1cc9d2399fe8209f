"""Gives stored rows the current embedder's vectors. Each batch commits, so a run can resume."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from apps.core import versions
from apps.providers import registry
from apps.providers.query import plain

# What `reembed_requested` hands its receivers. It takes a label, the number done, and the total.
Progress = Callable[[str, int, int], object]
# Surrounds the saving of one batch of rows.
Saving = Callable[[list[Any]], AbstractContextManager[object]]

_BATCH = 64


def reembed(
    rows: QuerySet[Any],
    fields: Sequence[str] = ("text",),
    *,
    heading: Callable[[Any], str] = lambda row: "",
    rewrite: Callable[[str], str] = str,
    batch_by: str | None = None,
    saving: Saving = nullcontext,
    report: Callable[[int, int], object] = lambda done, total: None,
    deadline_seconds: float | None = None,
) -> None:
    """A row's text is its heading, then its `fields`. Rows that share `batch_by` go together."""
    embedder = registry.embedder()
    key, size = (batch_by, 1) if batch_by else ("pk", _BATCH)
    lacking = rows.exclude(embedder=embedder.id).order_by(key).values_list(key, flat=True)
    keys = list(lacking.distinct())
    for start in range(0, len(keys), size):
        batch = list(rows.filter(**{f"{key}__in": keys[start : start + size]}).defer("embedding"))
        contents = [{name: getattr(row, name) for name in fields} for row in batch]
        texts = [heading(row) + "\n".join(getattr(row, name) for name in fields) for row in batch]
        if texts:
            vectors = embedder.embed(list(map(rewrite, texts)), deadline_seconds=deadline_seconds)
            with saving(batch):
                for row, content, vector in zip(batch, contents, vectors, strict=True):
                    # The row may have been reworded meanwhile.
                    unchanged = rows.filter(pk=row.pk, **content)
                    unchanged.update(embedding=vector, embedder=embedder.id)
        report(min(start + size, len(keys)), len(keys))


# For questions, which are matched by their gist.
reembed_questions = partial(reembed, rewrite=plain)


def under_stamp(subject: versions.SharedSubject) -> Saving:
    """For rows whose vectors every process keeps in memory."""

    @contextmanager
    def saving(batch: list[Any]) -> Iterator[None]:
        with transaction.atomic():
            versions.bump_shared(subject)
            yield

    return saving
