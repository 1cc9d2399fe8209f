"""Fits the weights in `apps/encyclopedia/integrity/reading.py` to gold answers."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from apps.encyclopedia.integrity.asking import blank_of
from apps.encyclopedia.integrity.comparison import Source, keys_of, substance_of
from apps.encyclopedia.integrity.reading import WEIGHTS, evidence
from apps.language.words import read_words

Array = NDArray[np.float64]

_RIDGE = 0.1
_NEWTON_STEPS = 15
_DAMPING = 0.7


def fit(cases: Iterable[tuple[str, str, str]]) -> dict[str, float]:
    """Each case is a question, its passage and its answer. A softmax over the passage's phrases."""
    examples = [example for case in cases for example in _example(*case)]
    weights = np.zeros(len(WEIGHTS))
    for _ in range(_NEWTON_STEPS):
        slope, curve = _RIDGE * weights, _RIDGE * np.eye(len(weights))
        for rows, right in examples:
            chances = _softmax(rows @ weights)
            expected = chances @ rows
            slope += expected - _softmax(right @ weights) @ right
            curve += (rows.T * chances) @ rows - np.outer(expected, expected)
        weights -= _DAMPING * np.linalg.solve(curve, slope)
    return dict(zip(WEIGHTS, weights.round(1).tolist(), strict=True))


def _example(question: str, passage: str, answer: str) -> Iterator[tuple[Array, Array]]:
    """The features of all phrases and of the answer's, if the question has a blank to fill."""
    asked, source = read_words(question), Source.of(passage)
    told = keys_of(substance_of(read_words(f"is {answer}"))) - keys_of(asked)
    found = evidence(source, blank) if (blank := blank_of(asked)) else {}
    rows = np.array([[row[name] for name in WEIGHTS] for row in found.values()], dtype=np.float64)
    right = [bool(told & keys_of(p.words)) and told <= source.keys[p.sentence] for p in found]
    if any(right):
        yield rows, rows[right]


def _softmax(odds: Array) -> Array:
    raised = np.exp(odds - odds.max())
    return np.asarray(raised / raised.sum())
