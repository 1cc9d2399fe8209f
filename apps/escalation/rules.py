"""Why a question should go deeper: an ordered table, in which the first rule that holds wins."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from apps.core.modes import Mode
from apps.inventory.awareness.scan import RelevantDocument, Survey
from apps.language.own_documents.consent import refuses_own_documents
from apps.language.turns.stakes import is_high_stakes, recalls_own_work


class Reason(StrEnum):
    EXPLICIT_REFERENCE = "explicit_reference"
    DOCUMENT_MENTIONED = "document_mentioned"
    MODE_REQUIRES = "mode_requires"
    HIGH_STAKES_DETECTED = "high_stakes_detected"
    PRIOR_WORK_EXISTS = "prior_work_exists"
    HIGH_TOPIC_OVERLAP = "high_topic_overlap"


@dataclass(frozen=True)
class Situation:
    question: str
    mode: Mode
    survey: Survey
    is_requested: bool
    # In words that `question` may not hold.
    is_refused: bool = False

    @property
    def forbids_reading(self) -> bool:
        return self.is_refused or refuses_own_documents(self.question)


@dataclass(frozen=True)
class Rule:
    reason: Reason
    holds: Callable[[Situation], object]
    documents: Callable[[Survey], list[RelevantDocument]]


def _mode_requires(situation: Situation) -> bool:
    if situation.mode == Mode.COUNCIL:
        return situation.survey.document_count > 0
    return situation.mode == Mode.CONTEMPLATE and bool(situation.survey.relevant)


def _mentioned_first(survey: Survey) -> list[RelevantDocument]:
    return survey.mentioned + [d for d in survey.relevant if d not in survey.mentioned]


def _nearest(survey: Survey) -> list[RelevantDocument]:
    return survey.relevant or survey.related


RULES = (
    Rule(Reason.EXPLICIT_REFERENCE, lambda s: s.is_requested, _mentioned_first),
    Rule(Reason.DOCUMENT_MENTIONED, lambda s: s.survey.mentioned, _mentioned_first),
    Rule(Reason.MODE_REQUIRES, _mode_requires, _mentioned_first),
    Rule(
        Reason.HIGH_STAKES_DETECTED,
        lambda s: s.survey.related and is_high_stakes(s.question),
        _nearest,
    ),
    Rule(
        Reason.PRIOR_WORK_EXISTS,
        lambda s: s.survey.related and recalls_own_work(s.question),
        _nearest,
    ),
    Rule(Reason.HIGH_TOPIC_OVERLAP, lambda s: s.survey.relevant, _nearest),
)


def first_rule(situation: Situation) -> Rule | None:
    return next((rule for rule in RULES if rule.holds(situation)), None)
