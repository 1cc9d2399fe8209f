"""Whether a follow-up stays on the documents that the answer before it cited."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from apps.escalation.rules import Situation
from apps.inventory.awareness.scan import RelevantDocument
from apps.inventory.selectors import still_held
from apps.language.courtesies import only_greets
from apps.language.keywords import topic_terms
from apps.language.own_documents.consent import refuses_more_reading, refuses_own_documents
from apps.language.turns.followups import is_bare
from apps.language.turns.yes_or_no import read_consent


@dataclass(frozen=True)
class FollowUp:
    # As the user wrote it, since a rewrite may leave out a refusal.
    wording: str
    cited: Sequence[UUID]
    # When the user last let those documents be read, if that is known.
    allowed_at: datetime | None = None

    @property
    def is_bare(self) -> bool:
        """Its own words could be about anything: "Who is eligible?"."""
        return is_bare(self.wording)

    @property
    def refuses(self) -> bool:
        if not self.cited:
            return refuses_own_documents(self.wording)
        return read_consent(self.wording) is False or refuses_more_reading(self.wording)


def documents_kept(
    user_id: int, follow_up: FollowUp, situation: Situation
) -> list[RelevantDocument]:
    """None of them if it turns to other documents, or says where to look or not to."""
    survey = situation.survey
    if not follow_up.cited or only_greets(follow_up.wording):
        return []
    if situation.is_requested or situation.forbids_reading:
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
