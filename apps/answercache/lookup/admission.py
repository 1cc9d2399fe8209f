"""The one path on which an entry of any tier becomes a hit: matcher, age, overrides, judge."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property

from django.conf import settings

from apps.answercache import judge
from apps.answercache.faq.index import FaqMatch
from apps.answercache.invalidation import decay, grounding, overrides
from apps.answercache.lookup.candidates import Candidate, Entry
from apps.answercache.lookup.hearing import Hearing
from apps.answercache.lookup.late_verdicts import LateVerdict
from apps.answercache.matching import pairs
from apps.answercache.matching.verdicts import Verdict
from apps.answercache.models import PhrasingKind
from apps.answercache.quality import audit
from apps.answercache.types import Hit, Key, Options, Tier
from apps.core.modes import Mode
from apps.core.text import estimate_tokens
from apps.language.turns.novelty import asks_for_something_new
from apps.language.turns.time_relative import is_time_relative
from apps.providers import health
from apps.providers.query import Query
from apps.providers.run import Run

# A tier, and what proposes its candidates, best first.
Source = tuple[Tier, Callable[["Lookup"], Iterable[Candidate]]]

_JUDGE_CALLS_A_TIER = 2


@dataclass
class Lookup:
    """One question's search. It counts no hit; `quality.hits.record_hit` does."""

    key: Key
    options: Options
    run: Run
    now: datetime
    domain: str = ""
    # A trial asks no judge and writes nothing.
    is_trial: bool = False
    # Whether the message is material for a task, such as translating. Asked only of a match.
    is_a_task: Callable[[], bool] = bool
    # Whether the caller will write an answer meanwhile, if the judge is slow.
    may_race: bool = False
    # For such a caller, the verdict that is still out, and the hit that it may allow.
    undecided: tuple[LateVerdict, Hit] | None = field(default=None, init=False)
    # What only the judge could have admitted.
    unsure: list[Candidate] = field(default_factory=list, init=False)
    faq_matches: list[FaqMatch] = field(default_factory=list, init=False)
    # What the tier under way wants done if none of its candidates is admitted.
    on_miss: list[Callable[[], None]] = field(default_factory=list, init=False)
    allowance: pairs.Allowance = field(default_factory=pairs.Allowance, init=False)
    _judge_calls_left: int = field(default=0, init=False)

    def find(self, tiers: Iterable[Source]) -> Hit | None:
        return next(self.hits(tiers), None)

    def hits(self, tiers: Iterable[Source]) -> Iterator[Hit]:
        """The best of each tier. A tier is searched only once its hit is asked for."""
        if not (self.options.include_global or self.options.include_own):
            return
        for tier, propose in tiers:
            self.on_miss.clear()
            admitted = self._admit(tier, propose(self))
            entry_id = str(admitted.entry.article_id or admitted.entry.id) if admitted else None
            self.run.note("lookup", tier=tier, hit=admitted is not None, entry_id=entry_id)
            if admitted:
                yield self.hit(tier, admitted)
            elif not self.is_trial:
                for action in self.on_miss:
                    action()

    @property
    def takes_shared_rewordings(self) -> bool:
        is_wanted = self.options.include_global and self.key.mode != Mode.COUNCIL
        return is_wanted and self.takes_rewordings

    @property
    def takes_rewordings(self) -> bool:
        return self.options.include_rewordings and not health.embedder_problem()

    def _admit(self, tier: Tier, candidates: Iterable[Candidate]) -> Candidate | None:
        """The first sure match, or failing that the first unsure one that the judge approves."""
        self._judge_calls_left = 0 if self.is_trial else _JUDGE_CALLS_A_TIER
        unsure = []
        for candidate in map(self._matched, candidates):
            if candidate.verdict is Verdict.DIFFERENT or not self._is_current(candidate):
                continue
            if not self._may_stand_in(candidate):
                continue
            if candidate.verdict is Verdict.UNSURE:
                unsure.append(candidate)
            elif self._is_still_valid(tier, candidate):
                return candidate
        self.unsure += unsure
        return next((each for each in unsure if self._is_approved(tier, each)), None)

    def _matched(self, candidate: Candidate) -> Candidate:
        asked, wording = self.key.query, candidate.wording
        if candidate.is_exact or candidate.verdict is not None:
            return candidate
        if is_time_relative(asked.text) and not is_time_relative(wording.text):
            return replace(candidate, verdict=Verdict.DIFFERENT)
        strictness = audit.strictness_at(self.key.versions.faq)
        match = pairs.compare(wording, asked, strictness=strictness, allowance=self.allowance)
        self.run.note(
            "match",
            verdict=match.verdict,
            similarity=round(candidate.similarity, 3),
            readings=len(self.allowance.read),
        )
        return replace(candidate, verdict=match.verdict, limit=match.limit)

    def _is_current(self, candidate: Candidate) -> bool:
        entry, is_alias = candidate.entry, candidate.kind == PhrasingKind.ALIAS
        question = Query(entry.question) if is_alias else candidate.wording
        if not (self._meets_options(entry) and overrides.passes(entry, question, self.now)):
            return False
        return grounding.passes(entry, question, self.key, self.domain, self.now)

    def _may_stand_in(self, candidate: Candidate) -> bool:
        """Something new comes only from staff's very wording; a task, only from the user's."""
        if not candidate.is_exact or candidate.kind == PhrasingKind.ALIAS:
            is_new = asks_for_something_new(self.key.query.text)
            return self.options.include_rewordings and not (is_new or self.is_a_task())
        if candidate.entry.is_global:
            return not self.is_a_task()
        return not asks_for_something_new(self.key.query.text)

    def _meets_options(self, entry: Entry) -> bool:
        max_age, least = self.options.max_age, self.options.min_confidence
        retire_under = settings.CACHE_RETIRE_CONFIDENCE
        if entry.is_global:
            is_wanted = self.options.include_global
        else:
            is_spent = decay.is_spent(entry.standing, self.now, retire_under=retire_under)
            is_wanted = self.options.include_own and not is_spent
        age = max(self.now, entry.answered_at) - entry.answered_at
        is_young = max_age is None or age < max_age
        return is_wanted and is_young and (least is None or self._confidence(entry) >= least)

    def _confidence(self, entry: Entry) -> float:
        if entry.is_global:
            return min(entry.integrity, entry.standing.confidence_score)
        return min(entry.integrity, decay.confidence(entry.standing, self.now))

    def _is_still_valid(self, tier: Tier, candidate: Candidate) -> bool:
        """With no judge, an old entry serves until it decays or expires."""
        entry = candidate.entry
        is_due = not entry.is_global and decay.needs_revalidation(entry.standing, self.now)
        return not (is_due and judge.is_set()) or self._is_approved(tier, candidate)

    def _is_approved(self, tier: Tier, candidate: Candidate) -> bool:
        entry = candidate.entry
        rewording = candidate if candidate.verdict is Verdict.UNSURE else None
        recalled = self._hearing.recalls(rewording) if rewording and not self.is_trial else None
        if recalled is not None:
            return recalled
        if self._judge_calls_left == 0 or not self._hearing.can_hear(entry):
            return False
        self._judge_calls_left -= 1
        is_approved = self._hearing.approves(entry, rewording)
        if self.may_race and self._hearing.late:
            self.undecided = self._hearing.late, self.hit(tier, candidate)
        return is_approved

    @cached_property
    def _hearing(self) -> Hearing:
        return Hearing(self.key, self.run, self.now, self.may_race)

    def hit(self, tier: Tier, candidate: Candidate) -> Hit:
        entry = candidate.entry
        return Hit(
            companions=entry.companions,
            tier=tier,
            entry_id=entry.id,
            article_id=entry.article_id,
            question=entry.question,
            answer=entry.answer,
            citations=entry.citations,
            is_global=entry.is_global,
            is_exact=candidate.is_exact,
            is_alias=candidate.kind == PhrasingKind.ALIAS,
            similarity=round(min(1.0, candidate.similarity), 4),
            confidence=self._confidence(entry),
            searched_vault=entry.searched_vault,
            source_document_ids=entry.source_document_ids,
            tokens_saved=entry.tokens or estimate_tokens(entry.question + entry.answer),
            quoted=entry.quoted,
            uncited=entry.uncited,
            needs_review=entry.needs_review,
            library_sources=entry.library_sources,
        )
