"""Fits the pair matcher's trees and thresholds, and writes them into the package.

    pip install lightgbm==4.7.0
    python -m benchmarks.matching.fit --data FOLDER

Only calibration rows are read. The thresholds come from cross-validated scores.
"""

import json
import os
from dataclasses import dataclass
from typing import Any

import django
import lightgbm
import numpy as np
from numpy.typing import NDArray

from apps.answercache.matching import guards, pair_model, pairs
from apps.answercache.matching.alignment import align
from apps.answercache.matching.verdicts import Verdict
from apps.providers.query import Query
from benchmarks import harness
from benchmarks.matching.data import PAIR_SETS, Pair, read_pairs

FOLDS = 5
ROUNDS = 300
# Under the 2% and over the 85% that are promised, by about the sampling error of these sets.
WRONG_SHARE = 0.016
KEPT_SHARE = 0.885
WEIGHTS = {"comqa same": 3.0, "paws same": 0.3, "paws different": 0.6, "ambignq different": 0.5} | {
    "everyday same": 3.0,
    "everyday different": 4.0,
}
PARAMETERS = {
    "monotone_constraints_method": "intermediate",
    "lambda_l2": 10,
    "objective": "binary",
    "num_leaves": 10,
    "learning_rate": 0.05,
    "min_data_in_leaf": 30,
    "feature_fraction": 0.4,
    "max_bin": 63,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "seed": 0,
    "verbose": -1,
}
# More of a difference may never make a pair likelier to be the same, whatever the labels suggest.
RISING = ("cosine",)
FREE = ("words", "openers", "heads", "extra_grammar", "extra_prepositions", "repeats")

Scores = NDArray[np.float64]


@dataclass(frozen=True)
class Row:
    pair: Pair
    measurements: dict[str, float]
    ceiling: Verdict
    lowest_score: float = 0


def measured(pair: Pair) -> Row:
    cached, asked = Query(pair.cached), Query(pair.asked)
    alignment = align(pair.cached, pair.asked)
    measurements = pairs.measure(alignment, cached, asked)
    if measurements is None:
        raise SystemExit("Training needs the default local embedder.")
    if measurements["cosine"] < pairs.candidate_floor(asked.embedder.id):
        return Row(pair, measurements, Verdict.DIFFERENT)
    objection = guards.find_objection(alignment)
    ceiling = objection.verdict if objection else Verdict.SAME
    return Row(pair, measurements, ceiling, pairs.lowest_score(alignment, measurements["cosine"]))


def direction(name: str) -> int:
    return 1 if name in RISING else 0 if name.startswith(FREE) else -1


def table(rows: list[Row]) -> NDArray[np.float32]:
    return np.array([list(row.measurements.values()) for row in rows], dtype=np.float32)


def boost(rows: list[Row]) -> lightgbm.Booster:
    rows = [row for row in rows if row.ceiling is not Verdict.DIFFERENT]
    names = list(rows[0].measurements)
    dataset = lightgbm.Dataset(
        table(rows),
        label=[row.pair.is_same for row in rows],
        weight=[WEIGHTS.get(row.pair.group, 1) for row in rows],
        feature_name=names,
    )
    constraints = {"monotone_constraints": [direction(name) for name in names]}
    return lightgbm.train(PARAMETERS | constraints, dataset, ROUNDS)


def cross_validated(rows: list[Row]) -> Scores:
    scores = np.zeros(len(rows))
    for fold in range(FOLDS):
        booster = boost([row for number, row in enumerate(rows) if number % FOLDS != fold])
        scores[fold::FOLDS] = booster.predict(table(rows[fold::FOLDS]))
    return np.maximum(scores, [row.lowest_score for row in rows])


def choose_thresholds(rows: list[Row], scores: Scores) -> dict[str, float]:
    groups = np.array([row.pair.group for row in rows])
    servable = scores * [row.ceiling is Verdict.SAME for row in rows]
    judgeable = scores * [row.ceiling is not Verdict.DIFFERENT for row in rows]
    same = max(
        np.quantile(servable[groups == f"{name} different"], 1 - WRONG_SHARE)
        for name in ("quora", "ambignq", "paws")
    )
    unsure = min(
        np.quantile(judgeable[groups == f"{name} same"], 1 - KEPT_SHARE)
        for name in ("quora", "comqa", "paws")
    )
    for group in sorted(set(groups)):
        served, kept = servable[groups == group] >= same, judgeable[groups == group] > unsure
        print(f"{group:20} served {served.mean():6.1%}   served or judged {kept.mean():6.1%}")
    return {"same": round(float(same), 4), "unsure": round(float(unsure), 4)}


def add_nodes(node: dict[str, Any], nodes: list[tuple[int, float, int, int, float]]) -> int:
    """Appends a tree's nodes, children first, and returns its root's place."""
    if "leaf_value" in node:
        nodes.append((0, 0, len(nodes), len(nodes), node["leaf_value"]))
    else:
        left, right = add_nodes(node["left_child"], nodes), add_nodes(node["right_child"], nodes)
        nodes.append((node["split_feature"], node["threshold"], left, right, 0))
    return len(nodes) - 1


def save_forest(booster: lightgbm.Booster) -> None:
    nodes: list[tuple[int, float, int, int, float]] = []
    roots = [add_nodes(tree["tree_structure"], nodes) for tree in booster.dump_model()["tree_info"]]
    columns = np.array(nodes)
    np.savez_compressed(
        pair_model.FOREST_FILE,
        names=np.array(booster.feature_name()),
        roots=np.array(roots, dtype=np.int32),
        features=columns[:, 0].astype(np.int32),
        splits=columns[:, 1].astype(np.float32),
        children=columns[:, 2:4].astype(np.int32),
        values=columns[:, 4].astype(np.float32),
    )


def main() -> None:
    data = harness.arguments(__doc__).parse_args().data
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    django.setup()
    rows = [measured(pair) for source in PAIR_SETS for pair in read_pairs(data, source)[0]]
    thresholds = choose_thresholds(rows, cross_validated(rows))
    save_forest(boost(rows))
    pair_model.THRESHOLDS_FILE.write_text(json.dumps(thresholds) + "\n", encoding="utf-8")
    print(thresholds)


if __name__ == "__main__":
    main()
