"""The test box: which shared answer a question would get. It writes nothing and asks no judge."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal
from uuid import UUID

from django.utils import timezone

from apps.answercache.faq import index
from apps.answercache.faq.index import FaqMatch
from apps.answercache.lookup.admission import Lookup, Source
from apps.answercache.lookup.candidates import Entry
from apps.answercache.lookup.obstacles import Obstacles, find_obstacles
from apps.answercache.lookup.tiers import EXACT, SIMILAR
from apps.answercache.matching.verdicts import Verdict
from apps.answercache.models import FaqEntry
from apps.answercache.types import Hit, Key, Options
from apps.core.modes import Mode
from apps.core.versions import read_versions
from apps.providers.query import Query
from apps.providers.run import Run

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
    # What is served, or would be if the judge agreed.
    winner: Hit | Entry | None = None
    obstacles: Obstacles = field(default_factory=Obstacles)


def explain(
    question: str, domain: str = "", tiers: Sequence[Source] = (EXACT, SIMILAR)
) -> Explanation:
    query = Query(question)
    found = _outcome(trial_lookup(query, domain), tiers)
    is_exact = found.outcome == "exact"
    winner_id = found.entry_id if is_exact or found.outcome == "similar" else None
    obstacles = find_obstacles(query, winner_id=winner_id, is_exact=is_exact)
    reason = _obstacle_named(obstacles) if found.outcome == "miss" else ""
    return replace(found, obstacles=obstacles, reason=reason or found.reason)


def trial_lookup(query: Query, domain: str = "") -> Lookup:
    """As a user would look it up who reads every library and has no answers of their own."""
    key = Key(_NOBODY, query, Mode.QUICK, "", read_versions(None), reads_every_library=True)
    return Lookup(key, Options(include_own=False), Run(), timezone.now(), domain, is_trial=True)


def _obstacle_named(obstacles: Obstacles) -> str:
    if obstacles.withheld:
        return "an entry that is close to it is withheld over a passage that it cites"
    if obstacles.counter_examples:
        return f"it is nearest to the counter-example “{obstacles.counter_examples[0].wording}”"
    if obstacles.clash:
        return f"{len(obstacles.clash)} entries share the wording “{obstacles.clash[0].wording}”"
    if obstacles.unserved:
        state = "awaits an answer" if obstacles.unserved[0].entry.is_valid else "is retired"
        return f"an entry that is close to it {state}"
    return ""


def _outcome(lookup: Lookup, tiers: Sequence[Source]) -> Explanation:
    key, question = lookup.key, lookup.key.query.text
    hit = lookup.find(tiers)
    matches = index.load(key.versions.faq, key.query.embedder.id).match(key.query)
    if hit and hit.is_exact:
        reason = "it is one of the entry's wordings"
        own = [FaqMatch(hit.entry_id, question, 1, 1, Verdict.SAME, reason)] if hit.entry_id else []
        return Explanation("exact", reason, hit.entry_id, _contenders([*own, *matches]), hit)
    if hit:
        return _reworded("similar", hit, hit.entry_id, matches)
    if lookup.unsure:
        return _reworded("unsure", lookup.unsure[0].entry, lookup.unsure[0].entry.id, matches)
    reason = matches[0].reason if matches else "no entry is near"
    return Explanation("miss", reason, None, _contenders(matches))


def _reworded(
    outcome: Literal["similar", "unsure"],
    winner: Hit | Entry,
    entry_id: UUID | None,
    matches: list[FaqMatch],
) -> Explanation:
    own = [match for match in matches if match.entry_id == entry_id]
    reason = own[0].reason if own else "it is close to the entry's question"
    return Explanation(outcome, reason, entry_id, _contenders([*own, *matches]), winner)


def _contenders(matches: list[FaqMatch]) -> list[Contender]:
    entries = FaqEntry.objects.in_bulk([match.entry_id for match in matches])
    contenders: dict[UUID, Contender] = {}
    for match in matches:
        if (entry := entries.get(match.entry_id)) and entry.pk not in contenders:
            contenders[entry.pk] = Contender(
                entry.pk, entry.question_text, match.wording, match.score, match.similarity
            )
    return list(contenders.values())
