"""Thresholds belong to an embedder. These are the embedders that have been measured."""

import json
from dataclasses import dataclass
from functools import cache

from apps.answercache.matching.forest import Forest
from apps.answercache.matching.lexicon import DATA

CALIBRATED_EMBEDDER = "local:Xenova/all-MiniLM-L6-v2"
FOREST_FILE = DATA / "pair_forest.npz"
THRESHOLDS_FILE = DATA / "pair_thresholds.json"


@dataclass(frozen=True)
class Calibration:
    forest: Forest
    same: float
    unsure: float


def is_calibrated(embedder_id: str) -> bool:
    return embedder_id == CALIBRATED_EMBEDDER


@cache
def load_calibration() -> Calibration:
    thresholds = json.loads(THRESHOLDS_FILE.read_text(encoding="utf-8"))
    return Calibration(Forest.load(FOREST_FILE), **thresholds)
