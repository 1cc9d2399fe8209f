"""Chooses the pair matcher's thresholds, and writes them into the package. It fits no weights.

    python -m benchmarks.matching.fit --data FOLDER

Only calibration rows are read.
"""

import json
import os
from dataclasses import dataclass

import django
import numpy as np

from apps.answercache.matching import pairs, thresholds
from apps.answercache.matching.screening import screen
from apps.answercache.matching.verdicts import Match, Verdict
from apps.providers import registry
from apps.providers.query import Query
from benchmarks import harness
from benchmarks.matching.data import PAIR_SETS, Pair, read_pairs

# Under the 2% and over the 85% that are promised, by about the sampling error of these sets.
WRONG_SHARE = 0.014
KEPT_SHARE = 0.865
GAINS = {"quora same": 1.0, "comqa same": 0.7, "everyday rewordings": 0.7, "contrasts same": 0.1}
# Each rises until its set is within the wrong share.
STARTING_COSTS = {"quora different": 2.0, "ambignq different": 1.0, "paws different": 0.5}
FIXED_COSTS = {"everyday traps": 4.0, "everyday reworded traps": 3.0, "contrasts different": 3.0}
# Never under 1, however harmless a kind looks in these rows. The last stands for "never".
CHOICES = np.arange(1, 9.05, 0.1)
# A pair near a threshold counts in part, so that no threshold hangs on a single row.
SOFTNESS = 0.5
MOST_ROUNDS = 200


@dataclass(frozen=True)
class Row:
    group: str
    kind: str = ""
    mutual: float = -np.inf
    either: float = -np.inf


def measured(pair: Pair) -> Row:
    screened = screen(Query(pair.cached), Query(pair.asked))
    if isinstance(screened, Match):
        return Row(pair.group, either=np.inf if screened.verdict is Verdict.UNSURE else -np.inf)
    if screened.is_plain:
        return Row(pair.group, "", np.inf, np.inf)
    if (evidence := pairs.verify(screened, pairs.Allowance())) is None:
        return Row(pair.group)
    mutual = -np.inf if screened.doubt or evidence.has_clash else evidence.mutual
    return Row(pair.group, thresholds.kind_of(screened.alignment), mutual, evidence.either)


class Table:
    def __init__(self, rows: list[Row]) -> None:
        self.groups, self.kinds, self.mutual, self.either = (
            np.array([getattr(row, name) for row in rows])
            for name in ("group", "kind", "mutual", "either")
        )

    def best_thresholds(self, costs: dict[str, float]) -> dict[str, float]:
        """For each kind, where right hits most outweigh wrong ones at these costs."""
        worth = np.zeros(len(self.groups))
        for group, value in (GAINS | {name: -cost for name, cost in costs.items()}).items():
            worth[self.groups == group] = value / np.sum(self.groups == group)
        chosen = {}
        for kind in sorted(set(self.kinds.tolist()) - {""}):
            rows = self.kinds == kind
            served = (1 + np.tanh((self.mutual[rows] - CHOICES[:, None]) / (2 * SOFTNESS))) / 2
            if (best := CHOICES[np.argmax(served @ worth[rows])]) < CHOICES[-1]:
                chosen[kind] = round(float(best), 1)
        return chosen

    def served(self, chosen: dict[str, float]) -> np.ndarray:
        needed = [chosen.get(kind, np.inf) if kind else 0 for kind in self.kinds]
        return self.mutual > np.array(needed)

    def share(self, flags: np.ndarray, group: str) -> float:
        return float(flags[self.groups == group].mean())


def choose(table: Table) -> dict[str, float]:
    costs = dict(STARTING_COSTS)
    for _ in range(MOST_ROUNDS):
        chosen = table.best_thresholds(costs | FIXED_COSTS)
        served = table.served(chosen)
        if not (over := [group for group in costs if table.share(served, group) > WRONG_SHARE]):
            break
        costs |= {group: costs[group] * 1.05 for group in over}
    kept = np.where(served, 99, table.either.clip(-99, 99))
    same = ("quora same", "comqa same", "paws same")
    unsure = min(np.quantile(kept[table.groups == group], 1 - KEPT_SHARE) for group in same)
    for group in sorted(set(table.groups)):
        shares = table.share(served, group), table.share(kept >= unsure, group)
        print("{:24} served {:6.1%}   served or judged {:6.1%}".format(group, *shares))
    return chosen | {"unsure": round(float(unsure), 1)}


def main() -> None:
    data = harness.arguments(__doc__).parse_args().data
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    django.setup()
    registry.fetch_verifier()
    rows = [measured(pair) for source in PAIR_SETS for pair in read_pairs(data, source)[0]]
    chosen = choose(Table(rows))
    thresholds.FILE.write_text(json.dumps(chosen, indent=2) + "\n", encoding="utf-8")
    print(chosen)


if __name__ == "__main__":
    main()
