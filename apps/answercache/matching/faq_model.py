"""The global FAQ's matcher, learned from the FAQ's own wordings and answers."""

import io
import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from apps.answercache.matching import faq_training
from apps.answercache.matching.faq_evidence import Evidence
from apps.answercache.matching.faq_training import Expectation, Labels
from apps.core.vectors import Matrix, Vector
from apps.providers.embedding.scale import scale_named
from apps.providers.query import Query

_CANDIDATES = 5
# Fitting takes the cube of this; past it, the entries with the most phrasings give up their last.
_MOST_EXAMPLES = 7000
# What an entry's nearest wording and its answer add to the classifier's order.
_SIMILARITY_WEIGHT, _ANSWER_WEIGHT = 0.3, 0.5
_MATRICES = ("vectors", "weights", "answers")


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
    # The chance that it is the right entry.
    score: float
    similarity: float
    phrasing: str
    evidence: Evidence
    # Its best cosine, by a wording or by its answer.
    nearness: float


@dataclass(frozen=True, eq=False)
class FaqModel:
    embedder_id: str
    entry_ids: tuple[str, ...]
    questions: tuple[str, ...]
    expectation: Expectation
    error_budget: float
    labels: Labels
    is_counter: NDArray[np.bool_]
    vectors: Matrix
    weights: Matrix
    # A row for each entry, of zeros where its answer has no vector.
    answers: Matrix

    def to_bytes(self) -> bytes:
        facts = asdict(self.expectation) | {"error_budget": self.error_budget}
        header = [self.embedder_id, self.entry_ids, self.questions, facts]
        halved = {name: getattr(self, name).astype(np.float16) for name in _MATRICES}
        buffer = io.BytesIO()
        np.savez(
            buffer,
            header=np.frombuffer(json.dumps(header).encode(), dtype=np.uint8),
            labels=self.labels,
            is_counter=self.is_counter,
            **halved,
        )
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes | memoryview, error_budget: float = 0.02) -> "FaqModel":
        """Format 1 holds no answers, expectation or budget, and serves until it is fitted again."""
        with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
            embedder_id, entry_ids, questions, facts = json.loads(arrays["header"].tobytes())
            blank = np.zeros((len(entry_ids), arrays["vectors"].shape[-1]))
            return cls(
                embedder_id=embedder_id,
                entry_ids=tuple(entry_ids),
                questions=tuple(questions),
                expectation=Expectation(
                    *(facts[it] for it in asdict(Expectation()) if it in facts)
                ),
                error_budget=facts.get("error_budget", error_budget),
                labels=arrays["labels"],
                is_counter=arrays["is_counter"],
                **{name: arrays.get(name, blank).astype(np.float32) for name in _MATRICES},
            )

    def candidates(self, vector: Vector, unanswered_share: float) -> list[Candidate]:
        """Best first."""
        scale, cosines = scale_named(self.embedder_id), self.vectors @ vector
        standard = scale.standard(cosines)
        outputs = faq_training.kernel(standard) @ self.weights
        nearest = np.zeros_like(outputs)
        np.maximum.at(nearest, self.labels, np.where(self.is_counter, 0, standard))
        to_answers = np.where(self.answers.any(axis=1), scale.standard(self.answers @ vector), 0)
        order = outputs + _SIMILARITY_WEIGHT * nearest
        order += _ANSWER_WEIGHT * to_answers / np.sqrt(self._sizes)
        found = []
        for label in np.argsort(-order, kind="stable")[:_CANDIDATES]:
            evidence = Evidence(
                output=float(outputs[label]),
                lead=_lead(outputs, label),
                similarity=float(nearest[label]),
                margin=_lead(nearest, label),
                answer_lead=_lead(to_answers, label),
                wordings=int(self._sizes[label]),
            )
            entry_id = self.entry_ids[label]
            row, score = self.nearest_first(entry_id, cosines)[0], evidence.chance(unanswered_share)
            similarity = min(float(cosines[row]), 1)
            nearness = max(similarity, float(self.answers[label] @ vector))
            phrasing = self.questions[row]
            found.append(Candidate(entry_id, score, similarity, phrasing, evidence, nearness))
        return found

    def near(self, vector: Vector, floor: float) -> dict[str, float]:
        """The entries whose best cosine, by a wording or by the answer, reaches the floor."""
        if not self.entry_ids:
            return {}
        best = self.answers @ vector
        np.maximum.at(best, self.labels, np.where(self.is_counter, 0, self.vectors @ vector))
        return {self.entry_ids[at]: best.item(at) for at in np.flatnonzero(best >= floor)}

    def nearest_first(self, entry_id: str, cosines: Vector) -> Labels:
        """The rows of an entry's phrasings."""
        rows = self.phrasing_rows[entry_id]
        return rows[np.argsort(-cosines[rows], kind="stable")]

    def wording(self, row: int) -> Query:
        return Query(self.questions[row]).adopt(self.vectors[row], self.embedder_id)

    @cached_property
    def phrasing_rows(self) -> dict[str, Labels]:
        return {
            entry_id: np.flatnonzero((self.labels == label) & ~self.is_counter)
            for label, entry_id in enumerate(self.entry_ids)
        }

    @cached_property
    def shared_phrasings(self) -> set[str]:
        """Those that were given to two entries, and so point at neither."""
        rows = zip(self.questions, self.labels.tolist(), strict=True)
        uses = Counter(text for text, _ in set(compress(rows, ~self.is_counter)))
        return {text for text, count in uses.items() if count > 1}

    @cached_property
    def _sizes(self) -> Labels:
        return np.array([len(rows) for rows in self.phrasing_rows.values()])


def _lead(values: Vector, label: int) -> float:
    return float(values[label] - np.delete(values, label).max(initial=0))


def fit(
    examples: Sequence[Example],
    error_budget: float,
    *,
    embedder_id: str,
    answers: Mapping[str, Vector] | None = None,
) -> FaqModel:
    """`error_budget` is the share of served matches that may be wrong."""
    entry_ids = tuple(dict.fromkeys(row.entry_id for row in examples if not row.is_counter))
    label_of = {entry_id: label for label, entry_id in enumerate(entry_ids)}
    kept = _within_limit([row for row in examples if row.entry_id in label_of])
    labels = np.array([label_of[row.entry_id] for row in kept], dtype=np.int64)
    is_counter = np.array([row.is_counter for row in kept], dtype=np.bool_)
    vectors = np.array([row.vector for row in kept], dtype=np.float32)
    weights, expectation = (
        faq_training.train(vectors, labels, is_counter, scale_named(embedder_id))
        if kept
        else (vectors, Expectation())
    )
    blank = np.zeros(vectors.shape[-1], np.float32)
    return FaqModel(
        embedder_id=embedder_id,
        entry_ids=entry_ids,
        questions=tuple(row.question for row in kept),
        expectation=expectation,
        error_budget=error_budget,
        labels=labels,
        is_counter=is_counter,
        vectors=vectors,
        weights=weights,
        answers=np.array([(answers or {}).get(each, blank) for each in entry_ids], np.float32),
    )


def _within_limit(examples: list[Example]) -> list[Example]:
    seen: Counter[tuple[str, bool]] = Counter()
    by_turn = defaultdict(list)
    for example in examples:
        seen[example.entry_id, example.is_counter] += 1
        by_turn[seen[example.entry_id, example.is_counter]].append(example)
    return [example for turn in sorted(by_turn) for example in by_turn[turn]][:_MOST_EXAMPLES]
