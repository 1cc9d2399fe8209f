"""Layer 2: whether to leave the vault alone, offer it, or read it."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from uuid import UUID

from apps.core.modes import Mode
from apps.core.versions import Versions
from apps.escalation.declines import is_declined
from apps.escalation.phrasing import asks_for_own_documents, refuses_own_documents
from apps.escalation.rules import Reason, Situation, first_rule
from apps.inventory.awareness import RelevantDocument, survey
from apps.providers.query import Query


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
    if is_declined(user_id=user_id, document_id=documents[0].id, now=now):
        return Decision(Action.NONE, None, documents)
    return Decision(Action.OFFER, rule.reason, documents)
