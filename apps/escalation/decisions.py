"""Layer 2: whether to leave the vault alone, offer it, or read it."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from enum import StrEnum
from functools import partial
from uuid import UUID

from django.conf import settings

from apps.core import sql
from apps.core.modes import Mode
from apps.core.versions import Versions
from apps.escalation.follow_ups import FollowUp, documents_kept
from apps.escalation.rules import Reason, Situation, first_rule
from apps.inventory.awareness.scan import RelevantDocument, survey
from apps.language.courtesies import only_thanks
from apps.language.own_documents.consent import asks_for_own_documents
from apps.providers.query import Query

DECLINED = sql.Prepared("""
    SELECT document_id::text, bool_or(NOT EXISTS (
        SELECT FROM inventory_documentinventory
        WHERE user_id = offer.user_id AND indexed_at > offer.answered_at
    ))
    FROM escalation_offer AS offer, unnest(document_ids) AS document_id
    WHERE user_id = %(user)s AND status = 'declined' AND answered_at > %(declined_since)s
    GROUP BY document_id
""")

Declined = dict[UUID, bool]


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
    # Set when only `documents` may be read: what there is to offer if they hold no answer.
    beyond: "Decision | None" = None

    @property
    def within(self) -> list[UUID]:
        return [document.id for document in self.documents] if self.beyond else []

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
    follow_up: FollowUp | None = None,
    declined: Declined | None = None,
) -> Decision:
    """`declined` spares a query, where the caller has just read `declined_documents`."""
    is_requested = bool(document_ids) or asks_for_own_documents(query.text)
    if mode == Mode.QUICK:
        refusal = Decision(Action.UNAVAILABLE, Reason.EXPLICIT_REFERENCE)
        return refusal if is_requested else Decision(Action.NONE)
    if only_thanks(query.text):
        return Decision(Action.NONE)
    found = survey(user_id=user_id, query=query, versions=versions)
    offer = partial(_offer, user_id, now, declined)
    is_refused = follow_up is not None and follow_up.refuses
    situation = Situation(query.text, mode, found, is_requested, is_refused)
    if not (follow_up and (kept := _still_allowed(user_id, follow_up, situation, now))):
        return _by_the_rules(situation, document_ids, offer)
    ids = {document.id for document in kept}
    others = [document for document in found.relevant if document.id not in ids]
    if not follow_up.is_bare:
        first = replace(situation, survey=replace(found, relevant=kept + others))
        return _by_the_rules(first, None, offer)
    beyond = offer(Reason.HIGH_TOPIC_OVERLAP, others)
    return Decision(Action.READ, Reason.PRIOR_WORK_EXISTS, kept, beyond)


def _still_allowed(
    user_id: int, follow_up: FollowUp, situation: Situation, now: datetime
) -> list[RelevantDocument]:
    kept = documents_kept(user_id, follow_up, situation)
    if not kept or situation.mode.deliberates:
        return kept
    declined = declined_documents(user_id, now, after=follow_up.allowed_at)
    return [document for document in kept if document.id not in declined]


def _by_the_rules(
    situation: Situation,
    document_ids: Collection[UUID] | None,
    offer: Callable[[Reason, list[RelevantDocument]], Decision],
) -> Decision:
    rule, mode = first_rule(situation), situation.mode
    if rule is None:
        return Decision(Action.NONE)
    found = rule.documents(situation.survey)
    documents = [d for d in found if not document_ids or d.id in document_ids]
    if situation.is_requested or mode == Mode.COUNCIL:
        return Decision(Action.READ, rule.reason, documents)
    if situation.forbids_reading:
        return Decision(Action.NONE, None, documents)
    if mode == Mode.CONTEMPLATE:
        return Decision(Action.READ, rule.reason, documents)
    return offer(rule.reason, documents)


def _offer(
    user_id: int,
    now: datetime,
    declined: Declined | None,
    reason: Reason,
    documents: list[RelevantDocument],
) -> Decision:
    if declined is None:
        declined = declined_documents(user_id, now) if documents else {}
    if not documents or declined.get(documents[0].id):
        return Decision(Action.NONE, None, documents)
    best, *others = documents
    return Decision(Action.OFFER, reason, [best, *(d for d in others if d.id not in declined)])


def declined_documents(user_id: int, now: datetime, *, after: datetime | None = None) -> Declined:
    """False where a document has arrived since the no: an offer may then name this one again."""
    since = declines_count_from(now)
    asked = {"user": user_id, "declined_since": max(since, after or since)}
    return declined_from(sql.rows(DECLINED, asked))


def declined_from(found: sql.Rows) -> Declined:
    return {UUID(document_id): still_holds for document_id, still_holds in found}


def declines_count_from(now: datetime) -> datetime:
    return now - timedelta(days=settings.DECLINE_DAYS)
