"""Matches a question against the global FAQ as it stands, whether or not the fit has caught up.

The fitted model speaks for entries whose wordings it has learnt. The rest go by the pair matcher.
"""

from collections import defaultdict
from dataclasses import dataclass, replace
from uuid import UUID

import numpy as np

from apps.answercache.faq import traffic
from apps.answercache.faq.snapshot import Snapshot
from apps.answercache.matching import faq_ranking, pairs
from apps.answercache.matching.faq_evidence import CAUTIOUS_SHARE
from apps.answercache.matching.faq_training import NEAR
from apps.answercache.matching.pairs import Allowance
from apps.answercache.matching.verdicts import Verdict
from apps.answercache.quality import audit
from apps.core.memo import Memo
from apps.core.vectors import Vector
from apps.providers.embedding.scale import scale_named
from apps.providers.query import Query

# From this cosine to a wording or an answer, an entry is suggested, and shown to the model.
RELEVANT = 0.33
_PAIRS_COMPARED = 3


@dataclass(frozen=True)
class FaqMatch:
    entry_id: UUID
    wording: str
    similarity: float
    score: float
    verdict: Verdict
    reason: str
    limit: float | None = None
    # Near enough to be suggested.
    may_be_meant: bool = True


class FaqIndex:
    def __init__(self, snapshot: Snapshot, strictness: float):
        self.snapshot, self._strictness = snapshot, strictness
        fit, entries = snapshot.fit, snapshot.entries.values()
        self._model = fit.model
        learnt = {entry.id for entry in entries if fit.has_learnt(entry)}
        self._outdated = frozenset(fit.digests.keys() - learnt)
        self._unlearnt = [
            (wording, wording.vector)
            for entry in entries
            for wording in entry.wordings
            if entry.id not in learnt and wording.vector is not None
        ]
        self._unlearnt_vectors = np.array([vector for _, vector in self._unlearnt])
        self._served = {UUID(entry.id) for entry in entries}
        self._countered: dict[str, set[UUID]] = defaultdict(set)
        for entry in entries:
            for digest in entry.counter_hashes:
                self._countered[digest].add(UUID(entry.id))

    def best_similarity(self, query: Query) -> float:
        known = [self._model.vectors] if self._model else []
        tables = [each for each in (*known, self._unlearnt_vectors) if each.size]
        gist = query.gist
        return max((float((each @ gist).max()) for each in tables if gist is not None), default=0)

    def nearest(self, query: Query, most: int) -> dict[UUID, float]:
        """The relevant entries with their cosines, whatever the matcher makes of them."""
        if query.gist is None:
            return {}
        floor, countered = _relevant(query), self._countered.get(query.hash, set())
        found = self._model.near(query.gist, floor) if self._model else {}
        for wording, vector in self._unlearnt:
            if not wording.is_counter:
                cosine = float(vector @ query.gist)
                found[wording.entry_id] = max(found.get(wording.entry_id, 0), cosine)
        near = {UUID(key): cosine for key, cosine in found.items() if cosine >= floor}
        wanted = (near.keys() & self._served) - countered
        return {key: near[key] for key in sorted(wanted, key=lambda key: (-near[key], key))[:most]}

    def match(
        self, query: Query, allowance: Allowance | None = None, *, asker_id: int | None = None
    ) -> list[FaqMatch]:
        """The model's ranking, best first, and then entries that it has yet to learn.

        A question with an asker goes into the estimate of how many have no entry.
        """
        if not (self._model or self._unlearnt) or query.gist is None:
            return []
        allowance = allowance or Allowance()
        paired = self._paired(query, query.gist, allowance)
        ranked = self._ranked(query, allowance, asker_id)
        if ranked and paired and paired[0].similarity > ranked[0].similarity:
            ranked[0] = _doubted(ranked[0])
        countered = self._countered.get(query.hash, set())
        return [match for match in [*ranked, *paired] if match.entry_id not in countered]

    def _ranked(self, query: Query, allowance: Allowance, asker_id: int | None) -> list[FaqMatch]:
        if self._model is None:
            return []
        is_near = self.best_similarity(query) >= scale_named(query.embedder.id).raw(NEAR)
        ranking = faq_ranking.rank(
            self._model,
            query,
            strictness=self._strictness,
            exclude=self._outdated,
            allowance=allowance,
            unanswered_share=traffic.unanswered_share() if is_near else CAUTIOUS_SHARE,
        )
        if asker_id and ranking.candidates and ranking.candidates[0].evidence.similarity >= NEAR:
            fit = ranking.candidates[0].evidence.fit
            traffic.note(asker_id, query, traffic.shortfall(fit, self._model.expectation))
        floor = _relevant(query)
        return [
            FaqMatch(
                UUID(candidate.entry_id),
                candidate.phrasing,
                candidate.similarity,
                candidate.score,
                Verdict.DIFFERENT if place else ranking.verdict,
                "another entry fits better" if place else ranking.reason,
                None if place else ranking.limit,
                candidate.nearness >= floor and candidate.entry_id != ranking.countered,
            )
            for place, candidate in enumerate(ranking.candidates)
            if candidate.entry_id not in self._outdated
        ]

    def _paired(self, query: Query, vector: Vector, allowance: Allowance) -> list[FaqMatch]:
        if not self._unlearnt:
            return []
        similarities = self._unlearnt_vectors @ vector
        near = np.flatnonzero(similarities >= pairs.candidate_floor(query.embedder.id))
        matches: list[FaqMatch] = []
        nearer_to_a_counter_example = set()
        for row in near[np.argsort(-similarities[near])]:
            wording, stored = self._unlearnt[row]
            if wording.is_counter:
                nearer_to_a_counter_example.add(wording.entry_id)
            elif wording.entry_id not in nearer_to_a_counter_example:
                cached = Query(wording.text).adopt(stored, query.embedder.id)
                match = pairs.compare(
                    cached, query, strictness=self._strictness, allowance=allowance
                )
                found = UUID(wording.entry_id), wording.text, float(similarities[row])
                matches.append(FaqMatch(*found, **vars(match)))
            if len(matches) == _PAIRS_COMPARED:
                break
        return matches


def load(faq_version: int, embedder_id: str) -> FaqIndex:
    """Every edit, refit and change of strictness moves the version."""
    return _memo.get(embedder_id, faq_version) if faq_version else _EMPTY


def _read(embedder_id: str, earlier: FaqIndex | None) -> FaqIndex:
    snapshot = (earlier or _EMPTY).snapshot.brought_up_to_date(embedder_id)
    return FaqIndex(snapshot, audit.strictness())


_EMPTY = FaqIndex(Snapshot(), 0.0)
_memo = Memo(_read)


def _relevant(query: Query) -> float:
    return scale_named(query.embedder.id).raw(RELEVANT)


def _doubted(match: FaqMatch) -> FaqMatch:
    if match.verdict is not Verdict.SAME:
        return match
    return replace(match, verdict=Verdict.UNSURE, reason="a newly edited entry is nearer")
