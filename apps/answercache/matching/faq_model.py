"""The global FAQ's matcher, learned from the FAQ's own phrasings."""

import io
import json
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from apps.answercache.matching import faq_guards, faq_training, pairs, screening
from apps.answercache.matching.faq_training import Labels, Threshold
from apps.answercache.matching.pairs import Allowance
from apps.answercache.matching.verdicts import Match, Verdict
from apps.core.vectors import Matrix, Vector
from apps.language.spelling import is_english
from apps.providers.embedding.scale import scale_named, scale_of
from apps.providers.query import Query, plain

_CANDIDATES = 5
# Fitting takes the cube of this; past it, the entries with the most phrasings give up their last.
_MOST_EXAMPLES = 7000
_LIKELY_SCORE, _LIKELY_SIMILARITY = 0.33, 0.6
_REWORDINGS_CHECKED = 2
_MOST_LOOSENING = 0.16
_NEAR_SIMILARITY = 0.8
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
    # Worth the judge's time.
    is_near: bool


@dataclass(frozen=True)
class Ranking:
    """The verdict is about the first candidate."""

    verdict: Verdict
    reason: str
    candidates: tuple[Candidate, ...] = ()
    limit: float | None = None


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
        self,
        query: Query,
        *,
        strictness: float = 0,
        exclude: Collection[str] = (),
        allowance: Allowance | None = None,
    ) -> Ranking:
        """An excluded entry still competes, so that its questions do not fall to the runner-up."""
        if not self.entry_ids or query.embedder.id != self.embedder_id:
            return Ranking(Verdict.DIFFERENT, "no FAQ has been fitted with this embedder")
        if query.gist is None or not screening.is_readable(query):
            return Ranking(Verdict.DIFFERENT, "the embedder could not read the question")
        cosines = self.vectors @ query.gist
        candidates = self._candidates(cosines)
        best, match = self._choose(query, cosines, candidates, strictness, allowance or Allowance())
        ranked = (best, *(other for other in candidates if other.entry_id != best.entry_id))
        if best.entry_id in exclude:
            return Ranking(Verdict.DIFFERENT, "the best entry is not being served", ranked)
        return Ranking(match.verdict, match.reason, ranked, match.limit)

    @cached_property
    def _phrasing_rows(self) -> dict[str, Labels]:
        return {
            entry_id: np.flatnonzero((self.labels == label) & ~self.is_counter)
            for label, entry_id in enumerate(self.entry_ids)
        }

    @cached_property
    def _shared_phrasings(self) -> set[str]:
        """Those that were given to two entries, and so point at neither."""
        rows = zip(self.questions, self.labels.tolist(), strict=True)
        uses = Counter(text for text, _ in set(compress(rows, ~self.is_counter)))
        return {text for text, count in uses.items() if count > 1}

    def _nearest_first(self, entry_id: str, cosines: Vector) -> Labels:
        rows = self._phrasing_rows[entry_id]
        return rows[np.argsort(-cosines[rows], kind="stable")]

    def _candidates(self, cosines: Vector) -> list[Candidate]:
        scale = scale_named(self.embedder_id)
        standard = scale.standard(cosines)
        outputs = faq_training.kernel(standard) @ self.weights
        nearest = np.zeros_like(outputs)
        np.maximum.at(nearest, self.labels, np.where(self.is_counter, 0, standard))
        scores = faq_training.confidence(outputs[None], nearest[None])[0]
        candidates = []
        for label in np.argsort(-outputs, kind="stable")[:_CANDIDATES]:
            entry_id = self.entry_ids[label]
            row, score = self._nearest_first(entry_id, cosines)[0], float(scores[label])
            least = _LIKELY_SIMILARITY if score >= _LIKELY_SCORE else _NEAR_SIMILARITY
            similarity, is_near = min(float(cosines[row]), 1), bool(nearest[label] >= least)
            candidates.append(Candidate(entry_id, score, similarity, self.questions[row], is_near))
        return candidates

    def _choose(
        self,
        query: Query,
        cosines: Vector,
        candidates: list[Candidate],
        strictness: float,
        allowance: Allowance,
    ) -> tuple[Candidate, Match]:
        """The classifier decides, unless the question rewords one of the FAQ's own texts."""
        best = candidates[0]
        match = self._classify(query, cosines, best, strictness)
        for row in np.argsort(-cosines)[:_REWORDINGS_CHECKED]:
            owner = self._overruling_owner(row, candidates, match.verdict)
            if owner and self._is_reworded(row, query, strictness, allowance):
                text = self.questions[row]
                if self.is_counter[row]:
                    return best, Match(Verdict.DIFFERENT, 0, f"it is the counter-example “{text}”")
                return owner, Match(Verdict.SAME, owner.score, f"it rewords “{text}”")
        return best, match

    def _overruling_owner(
        self, row: int, candidates: list[Candidate], verdict: Verdict
    ) -> Candidate | None:
        """The candidate that holds this text, if a rewording of it would change the outcome."""
        entry_id = self.entry_ids[self.labels[row]]
        if entry_id == candidates[0].entry_id:
            matters = self.is_counter[row] or verdict is not Verdict.SAME
        else:
            # The classifier is biased against an entry with few phrasings.
            is_thin = len(self._phrasing_rows[entry_id]) < _PHRASING_COUNTS[0]
            matters = is_thin and not self.is_counter[row]
        if not matters or self.questions[row] in self._shared_phrasings:
            return None
        return next((each for each in candidates if each.entry_id == entry_id), None)

    def _is_reworded(self, row: int, query: Query, strictness: float, allowance: Allowance) -> bool:
        known = Query(self.questions[row]).adopt(self.vectors[row], self.embedder_id)
        match = pairs.compare(known, query, strictness=strictness, allowance=allowance)
        return match.verdict is Verdict.SAME

    def _classify(self, query: Query, cosines: Vector, best: Candidate, strictness: float) -> Match:
        phrasings = [self.questions[row] for row in self._nearest_first(best.entry_id, cosines)]
        usual = self._usual_score(len(phrasings))
        needed = usual + strictness * _reach(usual, is_tighter=strictness > 0)
        if best.score < needed and not best.is_near:
            return Match(Verdict.DIFFERENT, best.score, "no entry is close")
        if screening.is_degenerate(plain(best.phrasing), query.plain_text, best.similarity):
            return Match(Verdict.DIFFERENT, 0, screening.DEGENERATE)
        if objection := faq_guards.find_objection(query.plain_text, phrasings):
            return Match(objection.verdict, best.score, objection.reason)
        if not ((scale := scale_of(query.embedder)) and scale.tells_answers):
            return Match(Verdict.UNSURE, best.score, "this embedder could not be calibrated")
        if scale.is_english_only and not is_english(query.plain_text):
            return Match(Verdict.UNSURE, best.score, "this embedder reads only English")
        if usual >= faq_training.NEVER:
            return Match(Verdict.UNSURE, best.score, "too few phrasings to be sure; add some")
        verdict = Verdict.SAME if best.score >= needed else Verdict.UNSURE
        reason = f"it scores {best.score:.2f}, and {needed:.2f} is needed"
        limit = (best.score - usual) / _reach(usual, is_tighter=best.score > usual)
        return Match(verdict, best.score, reason, limit)

    def _usual_score(self, phrasing_count: int) -> float:
        lowest = np.interp(
            phrasing_count, _PHRASING_COUNTS, _LOWEST_SCORES, left=faq_training.NEVER
        )
        return max(self.calibration.score, float(lowest))


def _reach(usual: float, *, is_tighter: bool) -> float:
    """How far a whole unit of strictness moves the score that is needed."""
    return max(1 - usual, 0) if is_tighter else _MOST_LOOSENING


def fit(examples: Sequence[Example], error_budget: float, *, embedder_id: str) -> FaqModel:
    """`error_budget` is the share of served matches that may be wrong."""
    entry_ids = tuple(dict.fromkeys(row.entry_id for row in examples if not row.is_counter))
    label_of = {entry_id: label for label, entry_id in enumerate(entry_ids)}
    kept = _within_limit([row for row in examples if row.entry_id in label_of])
    labels = np.array([label_of[row.entry_id] for row in kept], dtype=np.int64)
    is_counter = np.array([row.is_counter for row in kept], dtype=np.bool_)
    vectors = np.array([row.vector for row in kept], dtype=np.float32)
    weights, calibration = (
        faq_training.train(vectors, labels, is_counter, error_budget, scale_named(embedder_id))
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
