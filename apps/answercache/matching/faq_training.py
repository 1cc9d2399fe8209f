"""Fits an FAQ's classifier and finds the score above which it keeps to an error budget.

The classifier is kernel ridge regression on the phrasings' vectors. It was chosen for two
properties: its outputs fall to zero far from every phrasing, and one matrix inverse gives both the
fit and exact cross-validation.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Labels = NDArray[np.int64]

NEVER = 1.01
_SHARPNESS = 2.5
_RIDGE = 0.1
_COUNTER_TARGET = -0.5
_SIMILARITY_WEIGHT = 1 / 3
# The share of questions taken to be on the FAQ's subject but answered by none of its entries.
_OUT_OF_SCOPE_SHARE = 0.03
# Phrasings written together are more alike than users' questions, so cross-validation flatters.
_LOWEST_THRESHOLD = 0.44
_DIRECT_INVERSE_SIZE = 256


@dataclass(frozen=True)
class Calibration:
    threshold: float
    precision: float | None = None
    coverage: float | None = None


def kernel(cosines: Floats) -> Floats:
    return (np.expm1(_SHARPNESS * cosines) / np.float32(np.expm1(_SHARPNESS))).astype(
        np.float32, copy=False
    )


def confidence(outputs: Floats, similarities: Floats) -> Floats:
    """For each row and entry: its lead over the best other entry, blended with its nearest cosine."""
    padded = np.sort(np.pad(outputs, ((0, 0), (0, 2))), axis=1)
    best, second = padded[:, -1:], padded[:, -2:-1]
    lead = outputs - np.where(outputs == best, second, best)
    blend = (1 - _SIMILARITY_WEIGHT) * lead + _SIMILARITY_WEIGHT * similarities
    return np.clip(blend, 0, 1).astype(np.float32)


def train(
    vectors: Floats, labels: Labels, is_counter: NDArray[np.bool_], error_budget: float
) -> tuple[Floats, Calibration]:
    """`labels` number the entries from 0, and every entry has a row that is not a counter-example."""
    targets = np.zeros((len(labels), labels.max() + 1), dtype=np.float32)
    targets[np.arange(len(labels)), labels] = np.where(is_counter, _COUNTER_TARGET, 1)
    cosines = vectors @ vectors.T
    gram = kernel(cosines)
    gram[np.diag_indices_from(gram)] += _RIDGE
    inverse = _inverse(gram)
    weights = inverse @ targets
    groups = [np.flatnonzero((labels == entry) & ~is_counter) for entry in range(targets.shape[1])]
    np.fill_diagonal(cosines, 0)
    nearest = np.stack([cosines[rows].max(axis=0) for rows in groups], axis=1)
    held_out = confidence(targets - weights / np.diag(inverse)[:, None], nearest)
    strays = _scores_without_own_entry(groups, targets, weights, inverse, nearest)
    has_sibling = np.array([len(rows) > 1 for rows in groups])[labels] & ~is_counter
    scores, is_right = held_out.max(axis=1), held_out.argmax(axis=1) == labels
    return weights, _calibrate(scores[has_sibling], is_right[has_sibling], strays, error_budget)


def _scores_without_own_entry(
    groups: list[Labels], targets: Floats, weights: Floats, inverse: Floats, nearest: Floats
) -> Floats:
    """How each phrasing would score had its entry never been written: a near, unanswerable question."""
    scores = []
    for entry, rows in enumerate(groups):
        outputs = targets[rows] - np.linalg.solve(inverse[np.ix_(rows, rows)], weights[rows])
        is_other = np.arange(len(groups)) != entry
        scores.append(confidence(outputs * is_other, nearest[rows] * is_other).max(axis=1))
    return np.concatenate(scores)


def _calibrate(
    scores: Floats, is_right: NDArray[np.bool_], strays: Floats, error_budget: float
) -> Calibration:
    stray_weight = _OUT_OF_SCOPE_SHARE * len(scores) / len(strays)
    for threshold in np.arange(_LOWEST_THRESHOLD, 1, 0.005):
        right = np.sum(is_right & (scores >= threshold))
        wrong = np.sum(~is_right & (scores >= threshold)) + stray_weight * np.sum(
            strays >= threshold
        )
        # One standard error of margin, which also stops a handful of phrasings proving anything.
        if wrong + np.sqrt(wrong + 1) <= error_budget * (right + wrong):
            return Calibration(
                float(threshold), float(right / (right + wrong)), float(right / len(scores))
            )
    return Calibration(NEVER)


def _inverse(matrix: Floats) -> Floats:
    """Inverts a positive definite matrix by halves, as numpy's own routine doubles the precision and
    takes several times as long."""
    if len(matrix) <= _DIRECT_INVERSE_SIZE:
        return np.linalg.inv(matrix).astype(np.float32)
    half = len(matrix) // 2
    top, corner = _inverse(matrix[:half, :half]), matrix[:half, half:]
    solved = top @ corner
    bottom = _inverse(matrix[half:, half:] - corner.T @ solved)
    side = -solved @ bottom
    return np.block([[top - side @ solved.T, side], [side.T, bottom]])
