"""The global knowledge index: notes that staff write, chosen for a prompt by relevance."""

from contextlib import suppress
from functools import partial

from django.conf import settings
from django.db import transaction

from apps.chat.models import KnowledgeNote
from apps.core.memo import Memo
from apps.core.versions import Versions, bump_shared
from apps.language.terms import terms
from apps.providers import registry
from apps.providers.embedding.reembedding import Progress, reembed, under_stamp
from apps.providers.query import Query
from apps.providers.types import ModelError


def save_note(*, note: KnowledgeNote) -> None:
    """Call outside a transaction, since the embedder may be remote."""
    note.embedding, note.embedder = None, ""
    # Without a vector the note is still found by its title.
    with suppress(ModelError):
        embedder = registry.embedder()
        note.embedding = embedder.embed([f"{note.title}\n{note.body}"])[0]
        note.embedder = embedder.id
    with transaction.atomic():
        note.save()
        bump_shared("knowledge")


@transaction.atomic
def delete_note(*, note: KnowledgeNote) -> None:
    note.delete()
    bump_shared("knowledge")


def reembed_notes(*, progress: Progress, **_: object) -> None:
    report = partial(progress, "knowledge notes")
    notes = KnowledgeNote.objects.all()
    reembed(notes, ("title", "body"), saving=under_stamp("knowledge"), report=report)


def notes_for(query: Query, versions: Versions) -> list[KnowledgeNote]:
    """Identity notes, then the relevant ones, best first."""
    notes = _active_notes.get(None, versions.knowledge) if versions.knowledge else ()
    identity = [note for note in notes if note.kind == KnowledgeNote.Kind.IDENTITY]
    scores = {note: _relevance(note, query) for note in notes if note not in identity}
    relevant = [note for note, score in scores.items() if score >= settings.KNOWLEDGE_RELEVANCE]
    return identity + sorted(relevant, key=scores.__getitem__, reverse=True)


def _relevance(note: KnowledgeNote, query: Query) -> float:
    title = set(terms(note.title))
    if title and title <= set(terms(query.text)):
        return 1.0
    if note.embedder != query.embedder.id or query.vector is None:
        return 0.0
    return float(note.embedding @ query.vector)


_active_notes: Memo[None, tuple[KnowledgeNote, ...]] = Memo(
    lambda *_: tuple(KnowledgeNote.objects.filter(is_active=True).order_by("pk"))
)
