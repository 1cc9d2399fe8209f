"""Vectors for entries' questions. An entry without one is still served for its exact wording."""

from collections.abc import Callable, Sequence

from django.db import connection
from django.db.models import QuerySet

from apps.core.vectors import Vector
from apps.encyclopedia.models import Entry, Status
from apps.providers import registry
from apps.providers.embedding.reembedding import reembed_questions, under_stamp
from apps.providers.types import ModelError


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
    reembed_questions(
        lacking_a_vector(), ["question"], saving=under_stamp("encyclopedia"), report=progress
    )
