"""Groups documents by their centroids, and names each group after its members' tags."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from apps.core.vectors import Matrix, unit
from apps.inventory.extractive import distinct_topics

_ROUNDS = 12
_TOPICS_IN_A_NAME = 3
_UNNAMED = "Other"


def group(vectors: Matrix, *, similarity: float, limit: int) -> list[NDArray[np.intp]]:
    """Spherical k-means, with as many groups as it takes to give every vector a near one."""
    centres = _seeds(vectors, similarity, limit)
    labels = (vectors @ centres.T).argmax(axis=1)
    for _ in range(_ROUNDS):
        centres = unit(np.array([vectors[labels == at].mean(axis=0) for at in np.unique(labels)]))
        labels, previous = (vectors @ centres.T).argmax(axis=1), labels
        if np.array_equal(labels, previous):
            break
    return [np.flatnonzero(labels == at) for at in np.unique(labels)]


def name_group(members_tags: Sequence[Sequence[str]]) -> str:
    """Tags that several members share come first; among equals, those ranked higher."""
    votes: dict[str, float] = defaultdict(float)
    for tags in members_tags:
        for rank, tag in enumerate(tags):
            votes[tag] += 1 + 1 / (rank + 2)
    ranked = sorted(votes, key=votes.__getitem__, reverse=True)
    name = ", ".join(distinct_topics(ranked, _TOPICS_IN_A_NAME)) or _UNNAMED
    return name[0].upper() + name[1:]


def _seeds(vectors: Matrix, similarity: float, limit: int) -> Matrix:
    # Seeded, so that the same vault always gives the same groups.
    waiting = np.random.default_rng(0).permutation(len(vectors))
    seeds: list[int] = []
    while len(waiting) and len(seeds) < limit:
        seeds.append(waiting[0])
        is_far = vectors @ vectors[waiting[0]] < similarity
        waiting = waiting[1:][is_far[waiting[1:]]]
    return vectors[seeds]
