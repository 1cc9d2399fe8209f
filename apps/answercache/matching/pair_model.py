"""The pair matcher's fitted trees and thresholds, which hold for one embedder only."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Indexes = NDArray[np.int32]

CALIBRATED_EMBEDDER = "local:Xenova/all-MiniLM-L6-v2"
FOREST_FILE = Path(__file__).parent / "data" / "pair_forest.npz"
THRESHOLDS_FILE = FOREST_FILE.with_name("pair_thresholds.json")


@dataclass(frozen=True)
class PairModel:
    """Boosted trees, with all their nodes in one table. A leaf is both of its own children."""

    names: NDArray[np.str_]
    roots: Indexes
    features: Indexes
    splits: NDArray[np.float32]
    children: Indexes
    values: NDArray[np.float32]
    # The scores from which a pair is the same, and worth the judge's time.
    same: float
    unsure: float

    def probability(self, measurements: Mapping[str, float]) -> float:
        row = np.array([measurements[name] for name in self.names], dtype=np.float32)
        nodes = self.roots
        while True:
            goes_right = row[self.features[nodes]] > self.splits[nodes]
            below = self.children[nodes, goes_right.astype(np.intp)]
            if np.array_equal(below, nodes):
                return float(1 / (1 + np.exp(-self.values[nodes].sum())))
            nodes = below


def is_calibrated(embedder_id: str) -> bool:
    return embedder_id == CALIBRATED_EMBEDDER


@cache
def load_model() -> PairModel:
    thresholds = json.loads(THRESHOLDS_FILE.read_text(encoding="utf-8"))
    with np.load(FOREST_FILE, allow_pickle=False) as arrays:
        return PairModel(**arrays, **thresholds)
