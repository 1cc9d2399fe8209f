"""Fits an FAQ's classifier and finds the score above which it keeps to an error budget.

The classifier is kernel ridge regression on the phrasings' vectors. Its outputs fall to zero far
from every phrasing, and one factorisation gives both the fit and exact cross-validation.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from apps.core.vectors import Matrix, Vector
from apps.providers.embedding.scale import DEFAULT_SCALE, Scale

Labels = NDArray[np.int64]
Flags = NDArray[np.bool_]

NEVER = 1.01
_SHARPNESS = 2.5
_RIDGE = 0.1
_COUNTER_TARGET = -0.5
_SIMILARITY_WEIGHT = 1 / 3
# The share of questions taken to be on the FAQ's subject but answered by none of its entries.
_OUT_OF_SCOPE_SHARE = 0.03
# Phrasings written together are more alike than users' questions, so cross-validation flatters.
_LOWEST_THRESHOLD = 0.44
_DIRECT_SIZE = 256


@dataclass(frozen=True)
class Threshold:
    """With its cross-validated results, if there were enough phrasings to measure any."""

    score: float
    precision: float | None = None
    coverage: float | None = None


def kernel(cosines: Matrix) -> Matrix:
    scaled: Matrix = np.expm1(_SHARPNESS * cosines) / np.expm1(np.float32(_SHARPNESS))
    return scaled


def confidence(outputs: Matrix, similarities: Matrix) -> Matrix:
    """For each row and entry: its lead over the best other entry, blended with its best cosine."""
    padded = np.sort(np.pad(outputs, ((0, 0), (0, 2))), axis=1)
    best, second = padded[:, -1:], padded[:, -2:-1]
    lead = outputs - np.where(outputs == best, second, best)
    blend = (1 - _SIMILARITY_WEIGHT) * lead + _SIMILARITY_WEIGHT * similarities
    return np.asarray(np.clip(blend, 0, 1), dtype=np.float32)


def train(
    vectors: Matrix,
    labels: Labels,
    is_counter: Flags,
    error_budget: float,
    scale: Scale = DEFAULT_SCALE,
) -> tuple[Matrix, Threshold]:
    """`labels` number the entries from 0, and each entry has a row that is no counter-example."""
    targets = np.zeros((len(labels), labels.max() + 1), dtype=np.float32)
    targets[np.arange(len(labels)), labels] = np.where(is_counter, _COUNTER_TARGET, 1)
    groups = [np.flatnonzero((labels == entry) & ~is_counter) for entry in range(labels.max() + 1)]
    gram, nearest = _gram_and_nearest(scale.standard(vectors @ vectors.T), groups)
    factor = _inverse_factor(gram)
    weights = factor @ (factor.T @ targets)
    leverage = np.einsum("ij,ij->i", factor, factor)
    held_out = confidence(targets - weights / leverage[:, None], nearest)
    strays = _scores_without_own_entry(groups, targets, weights, factor, nearest)
    has_sibling = np.array([len(rows) > 1 for rows in groups])[labels] & ~is_counter
    scores, is_right = held_out.max(axis=1), held_out.argmax(axis=1) == labels
    return weights, _threshold(scores[has_sibling], is_right[has_sibling], strays, error_budget)


def _gram_and_nearest(cosines: Matrix, groups: list[Labels]) -> tuple[Matrix, Matrix]:
    """The regression's matrix, and each row's best cosine with each entry, itself left out."""
    gram = kernel(cosines)
    gram[np.diag_indices_from(gram)] += _RIDGE
    np.fill_diagonal(cosines, 0)
    return gram, np.stack([cosines[rows].max(axis=0) for rows in groups], axis=1)


def _scores_without_own_entry(
    groups: list[Labels], targets: Matrix, weights: Matrix, factor: Matrix, nearest: Matrix
) -> Vector:
    """How each phrasing would score had its entry never been written: near, but unanswerable."""
    scores = []
    for entry, rows in enumerate(groups):
        outputs = targets[rows] - np.linalg.solve(factor[rows] @ factor[rows].T, weights[rows])
        is_other = np.arange(len(groups)) != entry
        scores.append(confidence(outputs * is_other, nearest[rows] * is_other).max(axis=1))
    return np.concatenate(scores)


def _threshold(scores: Vector, is_right: Flags, strays: Vector, error_budget: float) -> Threshold:
    stray_weight = _OUT_OF_SCOPE_SHARE * len(scores) / len(strays)
    for score in np.arange(_LOWEST_THRESHOLD, 1, 0.005).round(3).tolist():
        right = int(np.sum(is_right & (scores >= score)))
        wrong = int(np.sum(scores >= score)) - right + stray_weight * int(np.sum(strays >= score))
        # One standard error of margin, which also stops a handful of phrasings proving anything.
        if wrong + np.sqrt(wrong + 1) <= error_budget * (right + wrong):
            return Threshold(score, right / (right + wrong), right / len(scores))
    return Threshold(NEVER)


def _inverse_factor(matrix: Matrix) -> Matrix:
    """The upper triangle U for which U @ U.T is the inverse of a positive definite matrix.

    Done by halves, as numpy's own routines work in double precision and take several times as long.
    """
    if len(matrix) <= _DIRECT_SIZE:
        return np.linalg.inv(np.linalg.cholesky(matrix).T).astype(np.float32)
    half = len(matrix) // 2
    factor = np.zeros_like(matrix)
    top = factor[:half, :half] = _inverse_factor(matrix[:half, :half])
    solved = top.T @ matrix[:half, half:]
    bottom = factor[half:, half:] = _inverse_factor(matrix[half:, half:] - solved.T @ solved)
    factor[:half, half:] = -(top @ solved) @ bottom
    return factor
