"""Whether a follow-up stays on the documents that the answer before it cited."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from apps.escalation.rules import Situation
from apps.inventory.awareness.scan import RelevantDocument
from apps.inventory.selectors import still_held
from apps.language.keywords import topic_terms
from apps.language.own_documents.consent import refuses_own_documents


@dataclass(frozen=True)
class FollowUp:
    cited: Sequence[UUID]
    # Its own words could be about anything: "Who is eligible?".
    is_bare: bool


def documents_kept(
    user_id: int, follow_up: FollowUp, situation: Situation
) -> list[RelevantDocument]:
    """None of them if it turns to other documents, or says where to look or not to."""
    survey = situation.survey
    if situation.is_requested or refuses_own_documents(situation.question):
        return []
    kept = still_held(user_id, dict.fromkeys(follow_up.cited, 1.0))
    others = [each for each in survey.relevant if each.id not in follow_up.cited]
    if any(each.id not in follow_up.cited for each in survey.mentioned):
        return []
    asked = topic_terms(situation.question).difference(*(topic_terms(it.title) for it in kept))
    if any(asked & topic_terms(each.title) for each in others):
        return []
    is_related = any(each.id in follow_up.cited for each in survey.related)
    return kept if follow_up.is_bare or is_related else []
