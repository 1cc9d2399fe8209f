"""Matches a question against the global FAQ as it stands, whether or not the fit has caught up.

The fitted model speaks for entries whose wordings it has learnt. The rest go by the pair matcher.
"""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import lru_cache
from uuid import UUID

import numpy as np

from apps.answercache import audit, wordings
from apps.answercache.matching import pairs
from apps.answercache.matching.faq_model import FaqModel
from apps.answercache.matching.verdicts import Verdict
from apps.answercache.models import FaqFit
from apps.core.vectors import Vector
from apps.providers.query import Query

_PAIRS_COMPARED = 3


@dataclass(frozen=True)
class FaqMatch:
    entry_id: UUID
    wording: str
    similarity: float
    score: float
    verdict: Verdict
    reason: str


class FaqIndex:
    def __init__(self, served: list[wordings.Wording], fit: FaqFit | None, strictness: float):
        self.strictness = strictness
        self._model = FaqModel.from_bytes(bytes(fit.data)) if fit else None
        fitted = fit.wordings if fit else {}
        learnt = {entry_id for entry_id, _ in wordings.digests(served).items() & fitted.items()}
        self._outdated = frozenset(fitted.keys() - learnt)
        self._unlearnt = [
            (wording, wording.vector)
            for wording in served
            if wording.entry_id not in learnt and wording.vector is not None
        ]
        self._unlearnt_vectors = np.array([vector for _, vector in self._unlearnt])
        self._countered: dict[str, set[UUID]] = defaultdict(set)
        for wording in served:
            if wording.is_counter:
                self._countered[wording.hash].add(UUID(wording.entry_id))

    def match(self, query: Query) -> list[FaqMatch]:
        """The model's ranking, best first, and then entries that it has yet to learn."""
        if not (self._model or self._unlearnt) or query.vector is None:
            return []
        ranked, paired = self._ranked(query), self._paired(query, query.vector)
        if ranked and paired and paired[0].similarity > ranked[0].similarity:
            ranked[0] = _doubted(ranked[0])
        countered = self._countered.get(query.hash, set())
        return [match for match in [*ranked, *paired] if match.entry_id not in countered]

    def _ranked(self, query: Query) -> list[FaqMatch]:
        if self._model is None:
            return []
        ranking = self._model.rank(query, strictness=self.strictness, exclude=self._outdated)
        return [
            FaqMatch(
                UUID(candidate.entry_id),
                candidate.phrasing,
                candidate.similarity,
                candidate.score,
                Verdict.DIFFERENT if place else ranking.verdict,
                "another entry fits better" if place else ranking.reason,
            )
            for place, candidate in enumerate(ranking.candidates)
            if candidate.entry_id not in self._outdated
        ]

    def _paired(self, query: Query, vector: Vector) -> list[FaqMatch]:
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
                matches.append(self._compare(wording, stored, query, float(similarities[row])))
            if len(matches) == _PAIRS_COMPARED:
                break
        return matches

    def _compare(
        self, wording: wordings.Wording, vector: Vector, query: Query, similarity: float
    ) -> FaqMatch:
        cached = Query(wording.text).adopt(vector, query.embedder.id)
        match = pairs.compare(cached, query, strictness=self.strictness)
        entry_id = UUID(wording.entry_id)
        return FaqMatch(
            entry_id, wording.text, similarity, match.score, match.verdict, match.reason
        )


@lru_cache(maxsize=2)
def load(faq_version: int, embedder_id: str) -> FaqIndex:
    """Every edit, refit and change of strictness moves the version."""
    if not faq_version:
        return FaqIndex([], None, 0.0)
    fit = FaqFit.objects.filter(embedder=embedder_id).first()
    return FaqIndex(wordings.served(embedder_id), fit, audit.strictness())


def _doubted(match: FaqMatch) -> FaqMatch:
    if match.verdict is not Verdict.SAME:
        return match
    return replace(match, verdict=Verdict.UNSURE, reason="a newly edited entry is nearer")
