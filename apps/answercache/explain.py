"""What the global FAQ would do with a question, for staff. It writes nothing and asks no judge."""

from dataclasses import dataclass
from typing import Literal
from uuid import UUID

from apps.answercache import candidates, faq_index, lookup
from apps.answercache.faq_index import FaqMatch
from apps.answercache.matching.verdicts import Verdict
from apps.answercache.models import FaqEntry
from apps.answercache.types import Key
from apps.core.modes import Mode
from apps.core.versions import read_versions
from apps.providers.query import Query

_NOBODY = 0


@dataclass(frozen=True)
class Contender:
    entry_id: UUID
    question: str
    wording: str
    score: float
    similarity: float


@dataclass(frozen=True)
class Explanation:
    outcome: Literal["exact", "similar", "unsure", "miss"]
    reason: str
    entry_id: UUID | None
    candidates: list[Contender]


def explain(question: str) -> Explanation:
    key = Key(_NOBODY, Query(question), Mode.QUICK, "", read_versions(None))
    matches = faq_index.load(key.versions.faq, key.query.embedder.id).match(key.query)
    if exact := lookup.in_exact_order(candidates.by_hash(key), key.mode):
        wording, reason = exact[0].wording.text, "it is one of the entry's wordings"
        winner = FaqMatch(exact[0].entry.id, wording, 1.0, 1.0, Verdict.SAME, reason)
        return Explanation("exact", reason, winner.entry_id, _contenders([winner, *matches]))
    nearest_first = sorted(matches, key=lambda match: -match.similarity)
    for verdict in (Verdict.SAME, Verdict.UNSURE):
        if best := next((match for match in nearest_first if match.verdict is verdict), None):
            contenders = _contenders([best, *matches])
            if verdict is Verdict.SAME:
                return Explanation("similar", best.reason, best.entry_id, contenders)
            return Explanation("unsure", best.reason, best.entry_id, contenders)
    reason = matches[0].reason if matches else "no entry is near"
    return Explanation("miss", reason, None, _contenders(matches))


def _contenders(matches: list[FaqMatch]) -> list[Contender]:
    entries = FaqEntry.objects.in_bulk([match.entry_id for match in matches])
    contenders: dict[UUID, Contender] = {}
    for match in matches:
        if (entry := entries.get(match.entry_id)) and entry.pk not in contenders:
            contenders[entry.pk] = Contender(
                entry.pk, entry.question_text, match.wording, match.score, match.similarity
            )
    return list(contenders.values())
