"""Whether the FAQ's best entry for a question is served, left to the judge, or dropped."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from apps.answercache.matching import faq_evidence, faq_guards, pairs, screening, thin_entries
from apps.answercache.matching.faq_evidence import CAUTIOUS_SHARE
from apps.answercache.matching.faq_model import Candidate, FaqModel
from apps.answercache.matching.guards import Objection
from apps.answercache.matching.pairs import Allowance
from apps.answercache.matching.verdicts import Match, Verdict
from apps.core.vectors import Vector
from apps.language.spelling import is_english
from apps.providers.embedding.scale import scale_of
from apps.providers.query import Query, plain

# An entry with fewer wordings than this is thin.
ENOUGH_WORDINGS = 4
# Worth the judge's time: a fair chance, or so near a wording that only a sibling holds it back.
_FAIR_CHANCE, _VERY_NEAR = 0.4, 0.8
_REWORDINGS_CHECKED = 2
# How far a whole unit of strictness moves the odds that are needed.
_REACH = 3.0


@dataclass(frozen=True)
class Ranking:
    """The verdict is about the first candidate."""

    verdict: Verdict
    reason: str
    candidates: tuple[Candidate, ...] = ()
    limit: float | None = None
    # The entry, if any, that has this question as a counter-example.
    countered: str | None = None


def rank(
    model: FaqModel,
    query: Query,
    *,
    strictness: float = 0,
    exclude: Collection[str] = (),
    allowance: Allowance | None = None,
    unanswered_share: float = CAUTIOUS_SHARE,
) -> Ranking:
    """An excluded entry still competes, so that its questions do not fall to the runner-up."""
    if not model.entry_ids or query.embedder.id != model.embedder_id:
        return Ranking(Verdict.DIFFERENT, "no FAQ has been fitted with this embedder")
    if query.gist is None or not screening.is_readable(query):
        return Ranking(Verdict.DIFFERENT, "the embedder could not read the question")
    candidates = model.candidates(query.gist, unanswered_share)
    best, match = _Decision(model, query, strictness, allowance or Allowance()).among(candidates)
    ranked = (best, *(other for other in candidates if other.entry_id != best.entry_id))
    if best.entry_id in exclude:
        return Ranking(Verdict.DIFFERENT, "the best entry is not being served", ranked)
    countered = best.entry_id if isinstance(match, _Countered) else None
    return Ranking(match.verdict, match.reason, ranked, match.limit, countered)


class _Countered(Match):
    pass


@dataclass(frozen=True)
class _Decision:
    model: FaqModel
    query: Query
    strictness: float
    allowance: Allowance

    def among(self, candidates: list[Candidate]) -> tuple[Candidate, Match]:
        """The classifier decides, unless the question rewords one of the FAQ's own texts."""
        best, model = candidates[0], self.model
        match = self._classify(best)
        for row in np.argsort(-self._cosines)[:_REWORDINGS_CHECKED]:
            owner = self._overruling_owner(row, candidates, match.verdict)
            if owner and self._rewords(row):
                text = model.questions[row]
                if model.is_counter[row]:
                    reason = f"it is the counter-example “{text}”"
                    return best, _Countered(Verdict.DIFFERENT, 0, reason)
                return owner, Match(Verdict.SAME, owner.score, f"it rewords “{text}”")
        return best, match

    @cached_property
    def _cosines(self) -> Vector:
        assert self.query.gist is not None
        return self.model.vectors @ self.query.gist

    def _overruling_owner(
        self, row: int, candidates: list[Candidate], verdict: Verdict
    ) -> Candidate | None:
        """The candidate that holds this text, if a rewording of it would change the outcome."""
        model = self.model
        entry_id = model.entry_ids[model.labels[row]]
        if entry_id == candidates[0].entry_id:
            matters = model.is_counter[row] or verdict is not Verdict.SAME
        else:
            # The classifier is biased against an entry with few phrasings.
            is_thin = len(model.phrasing_rows[entry_id]) < ENOUGH_WORDINGS
            matters = is_thin and not model.is_counter[row]
        if not matters or model.questions[row] in model.shared_phrasings:
            return None
        return next((each for each in candidates if each.entry_id == entry_id), None)

    def _rewords(self, row: int) -> bool:
        known = self.model.wording(row)
        match = pairs.compare(
            known, self.query, strictness=self.strictness, allowance=self.allowance
        )
        return match.verdict is Verdict.SAME

    def _classify(self, best: Candidate) -> Match:
        needed = faq_evidence.needed_odds(self.model.error_budget)
        limit = min((math.log(best.score / (1 - best.score)) - needed) / _REACH, 1)
        is_sure, similarity = self.strictness < limit, best.evidence.similarity
        is_likely = is_sure or best.score >= _FAIR_CHANCE
        if similarity < (self.model.expectation.least_similarity if is_likely else _VERY_NEAR):
            return Match(Verdict.DIFFERENT, best.score, "no entry is close")
        if screening.is_degenerate(plain(best.phrasing), self.query.plain_text, best.similarity):
            return Match(Verdict.DIFFERENT, 0, screening.DEGENERATE)
        if objection := self._objection(best) or self._unfit_embedder():
            return Match(objection.verdict, best.score, objection.reason)
        reason = f"the chance that it is right is {best.score:.0%}"
        if is_sure:
            return Match(Verdict.SAME, best.score, reason, limit)
        return Match(Verdict.UNSURE, best.score, f"{reason}, which is not enough", limit)

    def _objection(self, best: Candidate) -> Objection | None:
        model = self.model
        rows = model.nearest_first(best.entry_id, self._cosines)
        if len(rows) >= ENOUGH_WORDINGS:
            phrasings = [model.questions[row] for row in rows]
            found = faq_guards.find_objection(self.query.plain_text, phrasings)
            return None if found and found.is_weak and self._is_entailed(best) else found
        return thin_entries.find_objection(
            model.wording(rows[0]),
            self.query,
            best.evidence.similarity,
            strictness=self.strictness,
            allowance=self.allowance,
        )

    def _is_entailed(self, best: Candidate) -> bool:
        texts = plain(best.phrasing), self.query.plain_text
        both = pairs.read(screening.aligned(*texts, best.evidence.similarity), self.allowance)
        return both is not None and all(each.log_odds > 0 for each in both)

    def _unfit_embedder(self) -> Objection | None:
        if not ((scale := scale_of(self.query.embedder)) and scale.tells_answers):
            return Objection(Verdict.UNSURE, "this embedder could not be calibrated")
        if scale.is_english_only and not is_english(self.query.plain_text):
            return Objection(Verdict.UNSURE, "this embedder reads only English")
        return None
