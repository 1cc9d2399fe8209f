import math
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from apps.core.text import clean
from apps.providers.local.files import MODEL
from apps.providers.local.loading import open_session

PIECES = "pieces.model"
_START, _END = 1, 2
_LONGEST_ROW = 512
_REMEMBERED_PAIRS = 512
_LEAST = 1e-4


@dataclass(frozen=True)
class Inference:
    """The chances that a text contradicts another, entails it, or does neither."""

    contradiction: float
    entailment: float
    neutral: float

    @property
    def log_odds(self) -> float:
        """Of entailment."""
        return math.log((self.entailment + _LEAST) / (1 - self.entailment + _LEAST))


class Verifier:
    def __init__(self, folder: Path) -> None:
        from sentencepiece import SentencePieceProcessor

        self._pieces = SentencePieceProcessor(model_file=str(folder / PIECES))
        self._session = open_session(folder / MODEL)
        self._remembered = lru_cache(_REMEMBERED_PAIRS)(self._both_ways)

    def infer(self, premise: str, claim: str) -> Inference:
        """A premise that is too long loses its end. A claim that is too long gets no opinion."""
        claim_ids = self._ids(claim)
        if len(claim_ids) > _LONGEST_ROW // 2:
            return Inference(0, 0, 1)
        premise_ids = self._ids(premise)[: _LONGEST_ROW - len(claim_ids) - 3]
        return self._run([(premise_ids, claim_ids)])[0]

    def both_ways(self, one: str, other: str) -> tuple[Inference, Inference]:
        """From `one` to `other`, and back."""
        return self._remembered(one, other)

    def knows(self, word: str) -> bool:
        """Whether the word is common enough to be a piece of its own."""
        return any(len(self._ids(form)) == 1 for form in (word.lower(), word.title()))

    def _both_ways(self, one: str, other: str) -> tuple[Inference, Inference]:
        first, second = self._ids(one), self._ids(other)
        if len(first) + len(second) + 3 > _LONGEST_ROW:
            return Inference(0, 0, 1), Inference(0, 0, 1)
        there, back = self._run([(first, second), (second, first)])
        return there, back

    def _ids(self, text: str) -> list[int]:
        return list(self._pieces.encode(clean(text)))

    def _run(self, pairs: list[tuple[list[int], list[int]]]) -> list[Inference]:
        rows = np.array([[_START, *one, _END, *other, _END] for one, other in pairs], np.int64)
        (logits,) = self._session.run(None, {"input_ids": rows})
        odds = np.exp(logits.astype(np.float64))
        return [Inference(*row) for row in (odds / odds.sum(axis=1, keepdims=True)).tolist()]
