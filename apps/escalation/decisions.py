"""Layer 2: whether to leave the vault alone, offer it, or read it."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import StrEnum
from uuid import UUID

from django.conf import settings

from apps.core import sql
from apps.core.modes import Mode
from apps.core.versions import Versions
from apps.escalation.rules import Reason, Situation, first_rule
from apps.inventory.awareness.scan import RelevantDocument, survey
from apps.language.own_documents.consent import asks_for_own_documents, refuses_own_documents
from apps.providers.query import Query

_IS_DECLINED = sql.Prepared("""
    SELECT 1 FROM escalation_offer AS offer
    WHERE user_id = %s AND status = 'declined' AND answered_at > %s AND %s = ANY(document_ids)
      AND NOT EXISTS (
          SELECT FROM inventory_documentinventory
          WHERE user_id = offer.user_id AND indexed_at > offer.answered_at
      )
    LIMIT 1
""")


class Action(StrEnum):
    NONE = "none"
    OFFER = "offer"
    READ = "read"
    UNAVAILABLE = "unavailable"


@dataclass(frozen=True)
class Decision:
    action: Action
    reason: Reason | None = None
    # The relevant ones, best first. They may be there with no action, as after a decline.
    documents: list[RelevantDocument] = field(default_factory=list)

    @property
    def should_escalate(self) -> bool:
        return self.action in (Action.OFFER, Action.READ)


def decide(
    *,
    user_id: int,
    query: Query,
    mode: Mode,
    versions: Versions,
    document_ids: Collection[UUID] | None,
    now: datetime,
) -> Decision:
    is_requested = bool(document_ids) or asks_for_own_documents(query.text)
    if mode == Mode.QUICK:
        refusal = Decision(Action.UNAVAILABLE, Reason.EXPLICIT_REFERENCE)
        return refusal if is_requested else Decision(Action.NONE)
    found = survey(user_id=user_id, query=query, versions=versions)
    rule = first_rule(Situation(query.text, mode, found, is_requested))
    if rule is None:
        return Decision(Action.NONE)
    documents = [d for d in rule.documents(found) if not document_ids or d.id in document_ids]
    if is_requested or mode == Mode.COUNCIL:
        return Decision(Action.READ, rule.reason, documents)
    if refuses_own_documents(query.text):
        return Decision(Action.NONE, None, documents)
    if mode == Mode.CONTEMPLATE:
        return Decision(Action.READ, rule.reason, documents)
    if _is_declined(user_id=user_id, document_id=documents[0].id, now=now):
        return Decision(Action.NONE, None, documents)
    return Decision(Action.OFFER, rule.reason, documents)


def _is_declined(*, user_id: int, document_id: UUID, now: datetime) -> bool:
    """A no covers the documents that were offered, until it expires or a document arrives."""
    since = now - timedelta(days=settings.DECLINE_DAYS)
    return bool(sql.rows(_IS_DECLINED, [user_id, since, document_id]))
