"""Finishes an answer's integrity score once its user has it, since the verifier takes a while."""

from dataclasses import asdict
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from apps.answercache.models import AnswerCache
from apps.answercache.types import Key
from apps.chat.conversations.presenting import present_integrity
from apps.chat.models import Turn
from apps.core import sql
from apps.core.modes import Mode
from apps.core.versions import Versions, lock_vault
from apps.encyclopedia import drafts, integrity
from apps.encyclopedia.integrity import Integrity, Material
from apps.providers.query import Query

_OVERDUE = timedelta(minutes=2)
_OVERDUE_AT_ONCE = 100


def overdue(now: datetime) -> list[UUID]:
    """Answers whose message was lost."""
    late = _waiting().filter(created_at__lt=now - _OVERDUE).order_by("created_at")
    return list(late.values_list("pk", flat=True)[:_OVERDUE_AT_ONCE])


def check(*, turn_id: UUID) -> None:
    turn = _waiting().filter(pk=turn_id).defer("trace").first()
    if turn is None or turn.unchecked is None:
        return
    sql.release_connection()
    found = integrity.score(**asdict(Material.from_json(turn.unchecked["material"])))
    query = Query(turn.question)
    query.gist  # noqa: B018 (embedded before the transaction)
    with transaction.atomic():
        lock_vault(turn.user_id)
        if _waiting().filter(pk=turn_id).exists():
            draft_id = _add_draft(turn, turn.unchecked, query, found)
            shown = {"integrity": present_integrity(found), "draft_id": draft_id and str(draft_id)}
            _waiting().filter(pk=turn_id).update(
                unchecked=None, metadata=turn.metadata | shown, encyclopedia_entry_id=draft_id
            )


def _waiting() -> QuerySet[Turn]:
    return Turn.objects.filter(unchecked__isnull=False)


def _add_draft(turn: Turn, facts: dict[str, Any], query: Query, found: Integrity) -> UUID | None:
    own = AnswerCache.objects.filter(user_id=turn.user_id, is_valid=True)
    # A later turn that gave the same answer has renewed the entry, and its check will decide.
    stored = own.filter(created_at=turn.created_at)
    if not (cached := turn.cache_entry_id and stored.filter(pk=turn.cache_entry_id).first()):
        return None
    versions = Versions(**facts["versions"])
    return drafts.add_draft(
        cache_entry_id=cached.pk,
        key=Key(turn.user_id, query, Mode(turn.mode), cached.fingerprint, versions),
        domain=turn.domain,
        is_private=facts["is_private"],
        integrity=found,
    )
