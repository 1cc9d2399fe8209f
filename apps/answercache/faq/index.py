"""Matches a question against the global FAQ as it stands, whether or not the fit has caught up.

The fitted model speaks for entries whose wordings it has learnt. The rest go by the pair matcher.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from uuid import UUID

import numpy as np

from apps.answercache.faq import traffic
from apps.answercache.matching import faq_ranking, pairs
from apps.answercache.matching.faq_evidence import CAUTIOUS_SHARE
from apps.answercache.matching.faq_model import FaqModel
from apps.answercache.matching.faq_training import NEAR
from apps.answercache.matching.pairs import Allowance
from apps.answercache.matching.verdicts import Verdict
from apps.answercache.models import FaqFit
from apps.answercache.quality import audit
from apps.core import sql
from apps.core.vectors import Vector, from_binary
from apps.providers.embedding.scale import scale_named
from apps.providers.query import Query

# From this cosine to a wording or an answer, an entry is suggested, and shown to the model.
RELEVANT = 0.33
_PAIRS_COMPARED = 3
_SERVED = """
    SELECT p.entry_id::text, p.text, p.question_hash, p.kind IN ('counter', 'gen_counter'),
        p.kind IN ('generated', 'gen_counter'),
        CASE WHEN p.embedder = %s THEN halfvec_send(p.embedding) END
    FROM answercache_phrasing p JOIN answercache_answercache e ON e.id = p.entry_id
    WHERE p.user_id IS NULL AND e.scope = 'global' AND e.is_valid AND NOT e.is_awaiting_answer
    ORDER BY e.question_hash, p.kind <> 'question', p.question_hash
"""


@dataclass(frozen=True)
class Wording:
    """What staff or a model wrote for a served entry: the material of the matcher."""

    entry_id: str
    text: str
    hash: str
    is_counter: bool
    vector: Vector | None
    is_generated: bool = False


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
    def __init__(self, served: list[Wording], fit: FaqFit | None, strictness: float):
        self._strictness = strictness
        self._model = FaqModel.from_bytes(fit.data, fit.error_budget) if fit else None
        fitted = fit.wordings if fit else {}
        # An entry that has only gained a model's wordings is matched as before until the refit.
        by_staff = digests(wording for wording in served if not wording.is_generated)
        learnt = {key for key, _ in (digests(served).items() | by_staff.items()) & fitted.items()}
        self._outdated = frozenset(fitted.keys() - learnt)
        self._unlearnt = [
            (wording, wording.vector)
            for wording in served
            if wording.entry_id not in learnt and wording.vector is not None
        ]
        self._unlearnt_vectors = np.array([vector for _, vector in self._unlearnt])
        self._served = {UUID(wording.entry_id) for wording in served}
        self._countered: dict[str, set[UUID]] = defaultdict(set)
        for wording in served:
            if wording.is_counter:
                self._countered[wording.hash].add(UUID(wording.entry_id))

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


@lru_cache(maxsize=2)
def load(faq_version: int, embedder_id: str) -> FaqIndex:
    """Every edit, refit and change of strictness moves the version."""
    if not faq_version:
        return FaqIndex([], None, 0.0)
    fit = FaqFit.objects.filter(embedder=embedder_id).first()
    return FaqIndex(served_wordings(embedder_id), fit, audit.strictness_at(faq_version))


def served_wordings(embedder_id: str) -> list[Wording]:
    """In an order that depends on the texts alone. Another embedder's vector comes as None."""
    found = sql.rows(_SERVED, [embedder_id])
    return [
        Wording(entry_id, text, digest, is_counter, packed and from_binary(packed), is_generated)
        for entry_id, text, digest, is_counter, is_generated, packed in found
    ]


def digests(wordings: Iterable[Wording]) -> dict[str, str]:
    """For each entry, a value that changes when the matcher must learn it again."""
    parts = defaultdict(list)
    for wording in wordings:
        parts[wording.entry_id].append(
            f"{wording.hash}{wording.is_counter}{wording.vector is None}"
        )
    return {
        entry_id: hashlib.sha256("".join(sorted(lines)).encode()).hexdigest()
        for entry_id, lines in parts.items()
    }


def _relevant(query: Query) -> float:
    return scale_named(query.embedder.id).raw(RELEVANT)


def _doubted(match: FaqMatch) -> FaqMatch:
    if match.verdict is not Verdict.SAME:
        return match
    return replace(match, verdict=Verdict.UNSURE, reason="a newly edited entry is nearer")
