"""Past answers that were made from a library.

They are checked when read, since one change may reach any number of users' answers.
"""

from collections.abc import Iterable, Sequence
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from apps.chat.conversations.erasing import erase_from
from apps.chat.models import Turn
from apps.vault.libraries.access import readable_by
from apps.vault.models import Document

_AT_ONCE = 200


def bring_up_to_date(user_id: int, turns: Iterable[Turn | None]) -> None:
    """Marks those whose sources changed or may no longer be read. Nothing is saved."""
    made = [(turn, turn.library_sources) for turn in turns if turn and turn.library_sources]
    if not made:
        return
    held = readable_by(user_id).in_service(pk for _, sources in made for pk in sources.values())
    fallen = [(turn, sources) for turn, sources in made if not held.issuperset(sources.values())]
    named = {UUID(document) for _, sources in fallen for document in sources}
    gone = named.difference(Document.objects.filter(pk__in=named).values_list("pk", flat=True))
    for turn, _ in fallen:
        _drop(turn, gone)


def erase_gone(*, document_ids: Sequence[UUID], **_: Any) -> None:
    made_from = Turn.objects.filter(library_sources__has_any_keys=list(map(str, document_ids)))
    while _erase_some(made_from, document_ids):
        pass


@transaction.atomic
def _erase_some(made_from: QuerySet[Turn], document_ids: Sequence[UUID]) -> bool:
    turns = list(made_from.defer("trace").select_for_update(no_key=True)[:_AT_ONCE])
    for turn in turns:
        _drop(turn, document_ids)
    fields = ["answer", "citations", "unchecked", "is_stale", "library_sources"]
    Turn.objects.bulk_update(turns, fields)
    return bool(turns)


def _drop(turn: Turn, gone: Iterable[UUID]) -> None:
    turn.is_stale, sources = True, dict(turn.library_sources or {})
    if deleted := [pk for pk in gone if sources.pop(str(pk), None)]:
        erase_from(turn, dict.fromkeys(deleted, ""))
        turn.library_sources = sources or None
