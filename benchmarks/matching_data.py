"""The evaluation files, cut into the rows that calibration may see and the rows that it may not."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PAIR_SETS = ("quora", "comqa", "ambignq", "paws")
_CALIBRATION_SHARE = 0.6


@dataclass(frozen=True)
class Pair:
    source: str
    cached: str
    asked: str
    is_same: bool

    @property
    def group(self) -> str:
        return f"{self.source} {'same' if self.is_same else 'different'}"


def read_lines(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def read_pairs(data: Path, source: str) -> tuple[list[Pair], list[Pair]]:
    """A set's calibration rows, and its held-out rows."""
    rows = read_lines(data / "pairs" / f"{source}.jsonl")
    pairs = [Pair(source, row["cached"], row["asked"], row["same"]) for row in rows]
    cut = int(len(pairs) * _CALIBRATION_SHARE)
    return pairs[:cut], pairs[cut:]
