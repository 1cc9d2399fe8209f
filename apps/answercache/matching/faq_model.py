"""The global FAQ's matcher, learned from the FAQ's own phrasings."""

import io
import json
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from apps.answercache.matching import faq_guards, faq_training, pairs
from apps.answercache.matching.calibration import is_calibrated
from apps.answercache.matching.faq_training import Threshold, Labels
from apps.answercache.matching.verdicts import Match, Verdict
from apps.core.vectors import Matrix, Vector
from apps.providers.query import Query

_CANDIDATES = 5
# Fitting takes the cube of this; past it, the entries with the most phrasings give up their last.
_MOST_EXAMPLES = 7000
_UNSURE_SCORE = 0.33
_UNSURE_SIMILARITY = 0.6
_REWORDINGS_CHECKED = 2
_REWORDING_SIMILARITY = 0.8
# An entry with few phrasings says little about where it ends, so it needs a higher score; with
# fewer than the first of these counts, only a rewording of one of them is served.
_PHRASING_COUNTS, _LOWEST_SCORES = (4, 12, 25), (0.62, 0.54, 0.4)


@dataclass(frozen=True)
class Example:
    """A phrasing of an entry or, with `is_counter`, a question that the entry does not answer."""

    entry_id: str
    question: str
    vector: Vector
    is_counter: bool = False


@dataclass(frozen=True)
class Candidate:
    entry_id: str
    score: float
    similarity: float
    phrasing: str


@dataclass(frozen=True)
class Ranking:
    """The verdict is about the first candidate."""

    verdict: Verdict
    reason: str
    candidates: tuple[Candidate, ...] = ()

    @property
    def best(self) -> Candidate | None:
        return self.candidates[0] if self.candidates else None


@dataclass(frozen=True, eq=False)
class FaqModel:
    embedder_id: str
    entry_ids: tuple[str, ...]
    questions: tuple[str, ...]
    calibration: Threshold
    labels: Labels
    is_counter: NDArray[np.bool_]
    vectors: Matrix
    weights: Matrix

    @property
    def threshold(self) -> float:
        return self.calibration.score

    @property
    def expected_precision(self) -> float | None:
        return self.calibration.precision

    @property
    def expected_coverage(self) -> float | None:
        return self.calibration.coverage

    def to_bytes(self) -> bytes:
        header = [self.embedder_id, self.entry_ids, self.questions, asdict(self.calibration)]
        buffer = io.BytesIO()
        np.savez(
            buffer,
            header=np.frombuffer(json.dumps(header).encode(), dtype=np.uint8),
            labels=self.labels,
            is_counter=self.is_counter,
            vectors=self.vectors.astype(np.float16),
            weights=self.weights.astype(np.float16),
        )
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes | memoryview) -> "FaqModel":
        with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
            embedder_id, entry_ids, questions, calibration = json.loads(arrays["header"].tobytes())
            return cls(
                embedder_id=embedder_id,
                entry_ids=tuple(entry_ids),
                questions=tuple(questions),
                calibration=Threshold(**calibration),
                labels=arrays["labels"],
                is_counter=arrays["is_counter"],
                vectors=arrays["vectors"].astype(np.float32),
                weights=arrays["weights"].astype(np.float32),
            )

    def rank(
        self, query: Query, *, strictness: float = 0, exclude: Collection[str] = ()
    ) -> Ranking:
        """An excluded entry still competes, so that its questions do not fall to the runner-up."""
        if not self.entry_ids or query.embedder.id != self.embedder_id:
            return Ranking(Verdict.DIFFERENT, "no FAQ has been fitted with this embedder")
        if query.vector is None or not pairs.is_readable(query):
            return Ranking(Verdict.DIFFERENT, "the embedder could not read the question")
        cosines = self.vectors @ query.vector
        candidates = self._candidates(cosines)
        best, match = self._reworded(query, cosines, candidates, strictness) or (
            candidates[0],
            self._classified(query, cosines, candidates[0], strictness),
        )
        ranked = (best, *(other for other in candidates if other.entry_id != best.entry_id))
        if best.entry_id in exclude:
            return Ranking(Verdict.DIFFERENT, "the best entry is not being served", ranked)
        return Ranking(match.verdict, match.reason, ranked)

    @cached_property
    def _phrasing_rows(self) -> dict[str, Labels]:
        return {
            entry_id: np.flatnonzero((self.labels == label) & ~self.is_counter)
            for label, entry_id in enumerate(self.entry_ids)
        }

    def _nearest_first(self, entry_id: str, cosines: Vector) -> Labels:
        rows = self._phrasing_rows[entry_id]
        return rows[np.argsort(-cosines[rows], kind="stable")]

    def _candidates(self, cosines: Vector) -> list[Candidate]:
        outputs = faq_training.kernel(cosines) @ self.weights
        nearest = np.zeros_like(outputs)
        np.maximum.at(nearest, self.labels, np.where(self.is_counter, 0, cosines))
        scores = faq_training.confidence(outputs[None], nearest[None])[0]
        candidates = []
        for label in np.argsort(-outputs, kind="stable")[:_CANDIDATES]:
            entry_id = self.entry_ids[label]
            phrasing = self.questions[self._nearest_first(entry_id, cosines)[0]]
            similarity = min(float(nearest[label]), 1)
            candidates.append(Candidate(entry_id, float(scores[label]), similarity, phrasing))
        return candidates

    def _reworded(
        self, query: Query, cosines: Vector, candidates: list[Candidate], strictness: float
    ) -> tuple[Candidate, Match] | None:
        """The question is one of the FAQ's own texts in other words, which settles the matter."""
        by_entry = {candidate.entry_id: candidate for candidate in candidates}
        matches = {}
        for row in np.argsort(-cosines)[:_REWORDINGS_CHECKED]:
            if cosines[row] >= _REWORDING_SIMILARITY:
                known = Query(self.questions[row]).adopt(self.vectors[row], self.embedder_id)
                match = pairs.compare(known, query, strictness=strictness)
                if match.verdict is Verdict.SAME:
                    matches[self.entry_ids[self.labels[row]], bool(self.is_counter[row])] = (
                        match,
                        known.text,
                    )
        if (candidates[0].entry_id, True) in matches:
            match, text = matches[candidates[0].entry_id, True]
            return candidates[0], Match(
                Verdict.DIFFERENT, 0, f"it rewords the counter-example “{text}”"
            )
        entries = [entry for entry, is_counter in matches if not is_counter]
        if len(entries) != 1 or entries[0] not in by_entry:
            return None
        is_thin = len(self._phrasing_rows[entries[0]]) < _PHRASING_COUNTS[0]
        if not (is_thin or entries[0] == candidates[0].entry_id):
            return None
        match, text = matches[entries[0], False]
        candidate = by_entry[entries[0]]
        return Candidate(
            candidate.entry_id, max(match.score, candidate.score), candidate.similarity, text
        ), Match(Verdict.SAME, match.score, f"it rewords “{text}”")

    def _classified(
        self, query: Query, cosines: Vector, best: Candidate, strictness: float
    ) -> Match:
        rows = self._nearest_first(best.entry_id, cosines)
        is_close = best.similarity >= _REWORDING_SIMILARITY
        needed = self._needed_score(len(rows), strictness)
        if (
            best.score < needed
            and not is_close
            and (best.score < _UNSURE_SCORE or best.similarity < _UNSURE_SIMILARITY)
        ):
            return Match(Verdict.DIFFERENT, best.score, "no entry is close")
        if pairs.is_degenerate(best.phrasing, query.text, best.similarity):
            return Match(Verdict.DIFFERENT, 0, "the embedder gives different texts the same vector")
        if objection := faq_guards.find_objection(
            query.text, [self.questions[row] for row in rows]
        ):
            return Match(objection.verdict, best.score, objection.reason)
        if not is_calibrated(self.embedder_id):
            return Match(Verdict.UNSURE, best.score, "this embedder has no calibration")
        if needed >= faq_training.NEVER:
            return Match(Verdict.UNSURE, best.score, "too few phrasings to be sure; add some")
        verdict = Verdict.SAME if best.score >= needed else Verdict.UNSURE
        return Match(verdict, best.score, f"it scores {best.score:.2f}, and {needed:.2f} is needed")

    def _needed_score(self, phrasing_count: int, strictness: float) -> float:
        lowest = np.interp(
            phrasing_count, _PHRASING_COUNTS, _LOWEST_SCORES, left=faq_training.NEVER
        )
        needed = max(self.threshold, float(lowest))
        return needed + strictness * max(1 - needed, 0)


def fit(examples: Sequence[Example], error_budget: float, *, embedder_id: str) -> FaqModel:
    """`error_budget` is the share of served matches that may be wrong."""
    entry_ids = tuple(dict.fromkeys(row.entry_id for row in examples if not row.is_counter))
    label_of = {entry_id: label for label, entry_id in enumerate(entry_ids)}
    kept = _within_limit([row for row in examples if row.entry_id in label_of])
    labels = np.array([label_of[row.entry_id] for row in kept], dtype=np.int64)
    is_counter = np.array([row.is_counter for row in kept], dtype=np.bool_)
    vectors = np.array([row.vector for row in kept], dtype=np.float32)
    weights, calibration = (
        faq_training.train(vectors, labels, is_counter, error_budget)
        if kept
        else (vectors, Threshold(faq_training.NEVER))
    )
    questions = tuple(row.question for row in kept)
    return FaqModel(
        embedder_id, entry_ids, questions, calibration, labels, is_counter, vectors, weights
    )


def _within_limit(examples: list[Example]) -> list[Example]:
    seen: Counter[tuple[str, bool]] = Counter()
    by_turn = defaultdict(list)
    for example in examples:
        seen[example.entry_id, example.is_counter] += 1
        by_turn[seen[example.entry_id, example.is_counter]].append(example)
    return [example for turn in sorted(by_turn) for example in by_turn[turn]][:_MOST_EXAMPLES]
