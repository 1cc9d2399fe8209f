"""Keeps cited passages in step with their documents, inside each document's own transaction.

Nothing is written when a replacement is accepted or fails: a passage is in service only while
its document is searchable.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone

from apps.answercache import signals
from apps.answercache.citing.locating import Found, Piece, locate
from apps.answercache.models import CitedPassage, FaqProposal, Finding, PassageState
from apps.vault.models import Chunk, Document, Library

_ERASED = dict.fromkeys(("heading", "excerpt", "before", "after", "finding", "reason"), "")
_UNLINKED = dict.fromkeys(("document", "chunk_id", "page", "successor"))


def on_indexed(*, document: Document, chunks: Sequence[Chunk], is_new: bool, **_: Any) -> None:
    if is_new:
        return
    in_use = Q(is_cited=True) | Q(proposal__isnull=False)
    if passages := list(CitedPassage.objects.filter(in_use, document=document)):
        _follow_in(chunks, passages)
        outdated = [each for each in passages if each.state != PassageState.CURRENT]
        FaqProposal.objects.filter(passage__in=outdated).delete()


def on_deleting(*, document: Document, **_: Any) -> None:
    _erase(CitedPassage.objects.filter(document=document))


def on_library_deleting(*, library: Library, **_: Any) -> None:
    _erase(CitedPassage.objects.filter(document__user_id=library.holder_id))


def catch_up(passages: Iterable[CitedPassage]) -> None:
    """For those that nothing cited, and so nothing followed. Hold their libraries' locks."""
    by_document: defaultdict[UUID, list[CitedPassage]] = defaultdict(list)
    for passage in passages:
        if passage.document_id and not _is_in_place(passage):
            by_document[passage.document_id].append(passage)
    for document_id, behind in by_document.items():
        chunks = Chunk.objects.filter(document_id=document_id).defer("embedding")
        _follow_in(list(chunks.order_by("position")), behind)


def await_check(passage: CitedPassage) -> None:
    """Withholds the entry until the new text is found not to contradict it."""
    passage.changed_at, passage.finding, passage.reason = timezone.now(), "", ""
    if passage.successor is None:
        passage.finding, passage.reason = Finding.UNCLEAR, "the passage was taken out"
    passage.save()
    if passage.is_cited and not passage.finding:
        signals.passage_changed.send(CitedPassage, passage_id=passage.pk)


def put(passage: CitedPassage, piece: Piece, chunk: Chunk) -> CitedPassage:
    passage.document_id, passage.chunk_id, passage.page = chunk.document_id, chunk.pk, chunk.page
    passage.excerpt, passage.heading = piece.text, piece.heading
    passage.before, passage.after = piece.before, piece.after
    passage.save()
    return passage


def pieces_of(chunks: Iterable[Chunk]) -> list[Piece]:
    return [Piece(chunk.text, chunk.heading) for chunk in chunks]


def _is_in_place(passage: CitedPassage) -> bool:
    is_current = passage.state == PassageState.CURRENT
    return is_current and Chunk.objects.filter(pk=passage.chunk_id or 0).exists()


def _follow_in(chunks: Sequence[Chunk], passages: Iterable[CitedPassage]) -> None:
    pieces = pieces_of(chunks)
    for passage in passages:
        found = locate(_piece(passage), pieces)
        if found and found.is_same:
            passage.state, passage.successor = PassageState.CURRENT, None
            passage.changed_at, passage.finding, passage.reason = None, "", ""
            put(passage, found.piece, chunks[found.at])
        elif not _follow_successor(passage, pieces, chunks):
            _note_change(passage, found, chunks)


def _follow_successor(
    passage: CitedPassage, pieces: Sequence[Piece], chunks: Sequence[Chunk]
) -> bool:
    """If the new text has not changed again, what was found of it stands."""
    found = locate(_piece(passage.successor), pieces) if passage.successor else None
    if not (passage.successor and found and found.is_same):
        return False
    put(passage.successor, found.piece, chunks[found.at])
    return True


def _note_change(passage: CitedPassage, found: Found | None, chunks: Sequence[Chunk]) -> None:
    passage.state, passage.successor = PassageState.CHANGED, None
    if found:
        passage.successor = put(CitedPassage(number=passage.number), found.piece, chunks[found.at])
    await_check(passage)


def _piece(passage: CitedPassage) -> Piece:
    return Piece(passage.excerpt, passage.heading, passage.before, passage.after)


def _erase(passages: QuerySet[CitedPassage]) -> None:
    if ids := list(passages.values_list("pk", flat=True)):
        FaqProposal.objects.filter(passage__in=ids).delete()
        gone = {"state": PassageState.GONE, "changed_at": timezone.now()}
        CitedPassage.objects.filter(pk__in=ids).update(**gone, **_ERASED, **_UNLINKED)
