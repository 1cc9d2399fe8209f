"""Fits an FAQ's classifier, and sees how it takes questions with an entry and without one.

The classifier is kernel ridge regression on the phrasings' vectors. Its outputs fall to zero far
from every phrasing, and one factorisation gives both the fit and exact cross-validation.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from apps.answercache.matching.faq_evidence import fits
from apps.core.vectors import Matrix, Vector
from apps.providers.embedding.scale import DEFAULT_SCALE, Scale

Labels = NDArray[np.int64]
Flags = NDArray[np.bool_]

_SHARPNESS = 2.5
_RIDGE = 0.1
_COUNTER_TARGET = -0.5
_DIRECT_SIZE = 256
# Questions further than this from every wording are about something else, and are never served.
NEAR = 0.45
# What is presumed of an FAQ counts for as much as this many of its own wordings.
_PRESUMED_WORDINGS = 40
_OUTLYING_SHARE, _HIGHEST_FLOOR = 0.03, 0.62


@dataclass(frozen=True)
class Expectation:
    """The mean `Evidence.fit` of near questions that have an entry, and of those that have none."""

    answered: float = 0.78
    unanswered: float = 0.42
    # Hardly any of the FAQ's own wordings is further than this from the rest of its entry.
    least_similarity: float = NEAR


def kernel(cosines: Matrix) -> Matrix:
    scaled: Matrix = np.expm1(_SHARPNESS * cosines) / np.expm1(np.float32(_SHARPNESS))
    return scaled


def train(
    vectors: Matrix, labels: Labels, is_counter: Flags, scale: Scale = DEFAULT_SCALE
) -> tuple[Matrix, Expectation]:
    """`labels` number the entries from 0, and each entry has a row that is no counter-example."""
    targets = np.zeros((len(labels), labels.max() + 1), dtype=np.float32)
    targets[np.arange(len(labels)), labels] = np.where(is_counter, _COUNTER_TARGET, 1)
    groups = [np.flatnonzero((labels == entry) & ~is_counter) for entry in range(labels.max() + 1)]
    gram, nearest = _gram_and_nearest(scale.standard(vectors @ vectors.T), groups)
    factor = _inverse_factor(gram)
    weights = factor @ (factor.T @ targets)
    leverage = np.einsum("ij,ij->i", factor, factor)
    sizes = np.array([len(rows) for rows in groups])
    has_sibling = (sizes[labels] > 1) & ~is_counter
    held_out = (targets - weights / leverage[:, None])[has_sibling]
    answered = _fits(held_out, nearest[has_sibling], sizes)
    unanswered = _fits_without_own_entry(groups, targets, weights, factor, nearest)
    presumed = Expectation()
    means = _mean(answered, presumed.answered), _mean(unanswered, presumed.unanswered)
    to_own = nearest[np.arange(len(labels)), labels][has_sibling]
    return weights, Expectation(*means, _least_similarity(to_own))


def _gram_and_nearest(cosines: Matrix, groups: list[Labels]) -> tuple[Matrix, Matrix]:
    """The regression's matrix, and each row's best cosine with each entry, itself left out."""
    gram = kernel(cosines)
    gram[np.diag_indices_from(gram)] += _RIDGE
    np.fill_diagonal(cosines, 0)
    return gram, np.stack([cosines[rows].max(axis=0) for rows in groups], axis=1)


def _fits_without_own_entry(
    groups: list[Labels], targets: Matrix, weights: Matrix, factor: Matrix, nearest: Matrix
) -> Vector:
    """How each phrasing would fare had its entry never been written: near, but unanswerable."""
    sizes, found = np.array([len(rows) for rows in groups]), []
    for entry, rows in enumerate(groups):
        outputs = targets[rows] - np.linalg.solve(factor[rows] @ factor[rows].T, weights[rows])
        is_other = np.arange(len(groups)) != entry
        found.append(_fits(outputs * is_other, nearest[rows] * is_other, sizes))
    return np.concatenate(found)


def _fits(outputs: Matrix, nearest: Matrix, sizes: Labels) -> Vector:
    """Of each row with its best entry, where that is near."""
    rows, best = np.arange(len(outputs)), outputs.argmax(axis=1)
    similarities = nearest[rows, best]
    is_near: Flags = similarities >= NEAR
    return fits(outputs[rows, best], similarities, sizes[best])[is_near]


def _least_similarity(to_own_entry: Vector) -> float:
    if len(to_own_entry) < _PRESUMED_WORDINGS:
        return NEAR
    return float(np.clip(np.quantile(to_own_entry, _OUTLYING_SHARE), NEAR, _HIGHEST_FLOOR))


def _mean(values: Vector, presumed: float) -> float:
    total = float(values.sum()) + _PRESUMED_WORDINGS * presumed
    return total / (len(values) + _PRESUMED_WORDINGS)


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
