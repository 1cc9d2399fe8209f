"""Choosing passages, and making an entry cite them."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from uuid import UUID

from django.db import transaction

from apps.answercache.citing import following
from apps.answercache.citing.locating import joined
from apps.answercache.locks import lock_faq
from apps.answercache.models import CitedPassage, PassageState
from apps.core.errors import Conflict, Invalid
from apps.core.versions import lock_vault
from apps.language.citations import move_markers
from apps.vault.models import Chunk

MOST_PASSAGES = 20
# As long as an editor might stay open.
_KEPT_UNCITED = timedelta(days=7)


@transaction.atomic
def choose_passage(*, chunk_id: int, number: int) -> CitedPassage:
    """Keeps the text as it is now. It counts for nothing until an entry cites it."""
    in_libraries = Chunk.objects.filter(user__held_library__isnull=False).defer("embedding")
    for holder_id in in_libraries.filter(pk=chunk_id).values_list("user_id", flat=True):
        lock_vault(holder_id)
    if (chunk := in_libraries.filter(pk=chunk_id, document__searchable=True).first()) is None:
        raise Conflict("That passage is no longer in a library. Search for it again.")
    beside = {"position__range": (chunk.position - 1, chunk.position + 1)}
    chunks = list(in_libraries.filter(document=chunk.document_id, **beside).order_by("position"))
    at = chunks.index(chunk)
    piece = joined(following.pieces_of(chunks), at, at)
    return following.put(CitedPassage(number=number), piece, chunk)


def missing_passage() -> CitedPassage:
    """Withholds an entry that is known to have had a source, until staff give it one or none."""
    return CitedPassage.objects.create(number=1, state=PassageState.GONE)


def cite(
    *, entry_id: UUID, passage_ids: Sequence[int], is_article: bool, is_rewritten: bool
) -> None:
    """Call in the transaction that saves `passage_ids` on the entry."""
    cited = CitedPassage.objects.filter(entry_id=entry_id, is_cited=True)
    wanted = CitedPassage.objects.filter(pk__in=passage_ids)
    lock_faq()
    holders = (cited | wanted).exclude(document=None).values_list("document__user_id", flat=True)
    for holder_id in sorted(set(holders)):
        lock_vault(holder_id)
    passages = list(wanted)
    _check(passages, len(passage_ids), entry_id)
    cited.exclude(pk__in=passage_ids).update(is_cited=False, successor=None)
    added = [passage for passage in passages if not passage.is_cited]
    for passage in passages:
        if passage in added:
            passage.entry_id, passage.is_article, passage.is_cited = entry_id, is_article, True
            passage.save()
        elif is_rewritten and passage.state == PassageState.CHANGED:
            following.await_check(passage)
    following.catch_up(added)


def swapped(
    answer: str, passage_ids: Iterable[int], old: CitedPassage, new_id: int | None
) -> tuple[str, tuple[int, ...]]:
    """An entry's answer and passages with another in place of `old`, or with none."""
    ids = tuple(filter(None, (new_id if pk == old.pk else pk for pk in passage_ids)))
    return (answer if new_id else move_markers(answer, {old.number: None})), ids


def prune_uncited(*, now: datetime) -> None:
    unused = CitedPassage.objects.filter(entry_id=None, predecessor=None, proposal=None)
    unused.filter(created_at__lt=now - _KEPT_UNCITED).delete()


def _check(passages: Sequence[CitedPassage], wanted: int, entry_id: UUID) -> None:
    if wanted > MOST_PASSAGES:
        message = f"An entry can cite {MOST_PASSAGES} passages at most."
        raise Invalid(message, code="too_long", field="passage_ids")
    numbers = {passage.number for passage in passages if passage.entry_id in (None, entry_id)}
    if len(numbers) < wanted:
        message = "A cited passage is unknown, repeated or another entry's. Cite it again."
        raise Invalid(message, field="passage_ids")
