"""Vectors for entries' questions. An entry without one is still served for its exact wording."""

from collections.abc import Callable, Sequence

from django.db import connection, transaction
from django.db.models import QuerySet

from apps.core import versions
from apps.core.vectors import Vector
from apps.encyclopedia.models import Entry, Status
from apps.providers import registry
from apps.providers.types import ModelError

_BATCH = 64


def vectors_if_possible(questions: Sequence[str]) -> dict[str, Vector]:
    embedder = registry.embedder()
    # The admin saves inside a transaction, which must not wait on a remote embedder.
    if connection.in_atomic_block and not embedder.id.startswith("local:"):
        return {}
    try:
        return dict(zip(questions, embedder.embed(questions), strict=True))
    except ModelError:
        return {}


def lacking_a_vector() -> QuerySet[Entry]:
    return Entry.objects.exclude(status=Status.RETIRED).exclude(embedder=registry.embedder().id)


def embed_lacking(progress: Callable[[int, int], object] = lambda done, total: None) -> None:
    """Each batch commits, so a run that stops can be resumed."""
    embedder = registry.embedder()
    rows = list(lacking_a_vector().values_list("pk", "question"))
    for start in range(0, len(rows), _BATCH):
        batch = rows[start : start + _BATCH]
        vectors = embedder.embed([question for _, question in batch])
        with transaction.atomic():
            versions.bump_shared("encyclopedia")
            for (pk, question), vector in zip(batch, vectors, strict=True):
                # Staff may have reworded the entry meanwhile.
                unchanged = Entry.objects.filter(pk=pk, question=question)
                unchanged.update(embedding=vector, embedder=embedder.id)
        progress(start + len(batch), len(rows))
