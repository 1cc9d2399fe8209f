"""The evidence that each kind of difference needs. `benchmarks.matching.fit` chooses it."""

import json
from functools import cache
from pathlib import Path

from apps.answercache.matching.alignment import Alignment
from apps.answercache.matching.differences import difference_of, overlap_of

FILE = Path(__file__).with_name("thresholds.json")
# How far a whole unit of strictness moves a threshold, in log odds.
_REACH = 3.0


@cache
def load() -> dict[str, float]:
    return dict(json.loads(FILE.read_bytes()))


def kind_of(alignment: Alignment) -> str:
    return f"{difference_of(alignment)}, sharing {overlap_of(alignment)}"


def limit(alignment: Alignment, evidence: float) -> float | None:
    """The strictness from which this evidence is not enough. None for a kind never served."""
    needed = load().get(kind_of(alignment))
    return None if needed is None else min((evidence - needed) / _REACH, 1)
