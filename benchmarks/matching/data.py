"""The evaluation files, cut into the rows that calibration may see and the rows that it may not."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.harness import read_jsonl

PAIR_SETS = ("quora", "comqa", "ambignq", "paws", "everyday")
_CALIBRATION_SHARE = 0.6
_EVERYDAY_FILE = Path(__file__).with_name("pairs.toml")
_CHOICE = re.compile(r"\[(?:([^]|]*)\|)?([^]]*)]")


@dataclass(frozen=True)
class Pair:
    source: str
    cached: str
    asked: str
    is_same: bool

    @property
    def group(self) -> str:
        return f"{self.source} {'same' if self.is_same else 'different'}"


def read_pairs(data: Path, source: str) -> tuple[list[Pair], list[Pair]]:
    """A set's calibration rows, and its held-out rows."""
    if source == "everyday":
        pairs = _everyday_pairs()
        return [pair for number, pair in enumerate(pairs) if number % 3], pairs[::3]
    rows = read_jsonl(data / "pairs" / f"{source}.jsonl")
    pairs = [Pair(source, row["cached"], row["asked"], row["same"]) for row in rows]
    cut = int(len(pairs) * _CALIBRATION_SHARE)
    return pairs[:cut], pairs[cut:]


def held_out_queries(data: Path, faq: str) -> list[dict[str, Any]]:
    rows = read_jsonl(data / "faq" / f"{faq}-queries.jsonl")
    return rows[len(rows) // 2 :]


def _everyday_pairs() -> list[Pair]:
    lists = tomllib.loads(_EVERYDAY_FILE.read_text(encoding="utf-8"))
    return [
        Pair("everyday", _choose(line, r"\1"), _choose(line, r"\2"), label == "same")
        for label, lines in lists.items()
        for line in lines.splitlines()
    ]


def _choose(line: str, side: str) -> str:
    return " ".join(_CHOICE.sub(side, line).split()).replace(" ?", "?")
