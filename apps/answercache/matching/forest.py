"""Evaluates boosted decision trees stored as flat arrays."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Indexes = NDArray[np.int32]


@dataclass(frozen=True)
class Forest:
    """Nodes of all trees in one table. A leaf has a value, and is both of its own children."""

    names: NDArray[np.str_]
    roots: Indexes
    features: Indexes
    splits: NDArray[np.float32]
    children: Indexes
    values: NDArray[np.float32]

    @classmethod
    def load(cls, path: Path) -> "Forest":
        with np.load(path, allow_pickle=False) as arrays:
            return cls(**arrays)

    def probability(self, measurements: Mapping[str, float]) -> float:
        row = np.array([measurements[name] for name in self.names], dtype=np.float32)
        nodes = self.roots
        while True:
            goes_right = row[self.features[nodes]] > self.splits[nodes]
            below = self.children[nodes, goes_right.astype(np.intp)]
            if np.array_equal(below, nodes):
                return float(1 / (1 + np.exp(-self.values[nodes].sum())))
            nodes = below
