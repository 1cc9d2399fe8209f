"""The evaluation files, cut into the rows that calibration may see and the rows that it may not."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.harness import read_jsonl

PAIR_SETS = ("quora", "comqa", "ambignq", "paws", "everyday", "contrasts")
_CALIBRATION_SHARE = 0.6
_EVERYDAY_FILE = Path(__file__).with_name("everyday.toml")
_CONTRASTS_FILE = Path(__file__).with_name("contrasts.toml")
_CHOICE = re.compile(r"\[(?:([^]|]*)\|)?([^]]*)]")


@dataclass(frozen=True)
class Pair:
    source: str
    cached: str
    asked: str
    is_same: bool
    kind: str = ""

    @property
    def group(self) -> str:
        return f"{self.source} {self.kind or ('same' if self.is_same else 'different')}"


def read_pairs(data: Path, source: str) -> tuple[list[Pair], list[Pair]]:
    """A set's calibration rows, and its held-out rows."""
    if source == "everyday":
        lines = [line for text in _lists(_EVERYDAY_FILE).values() for line in text.splitlines()]
        return _everyday_pairs(lines[::2]), _everyday_pairs(lines[1::2])
    if source == "contrasts":
        pairs = _contrasts()
        return [pair for number, pair in enumerate(pairs) if number % 3], pairs[::3]
    rows = read_jsonl(data / "pairs" / f"{source}.jsonl")
    pairs = [Pair(source, row["cached"], row["asked"], row["same"]) for row in rows]
    cut = int(len(pairs) * _CALIBRATION_SHARE)
    return pairs[:cut], pairs[cut:]


def held_out_queries(data: Path, faq: str) -> list[dict[str, Any]]:
    rows = read_jsonl(data / "faq" / f"{faq}-queries.jsonl")
    return rows[len(rows) // 2 :]


def _lists(file: Path) -> dict[str, str]:
    return tomllib.loads(file.read_text(encoding="utf-8"))


def _everyday_pairs(lines: list[str]) -> list[Pair]:
    pairs = []
    for line in lines:
        cached, reworded, repeated, trap = line.replace(r"\n", "\n").split(" | ")
        pairs += [
            Pair("everyday", cached, reworded, True, "rewordings"),
            Pair("everyday", cached, repeated, True, "near repeats"),
            Pair("everyday", cached, trap, False, "traps"),
            Pair("everyday", trap, reworded, False, "reworded traps"),
        ]
    return pairs


def _contrasts() -> list[Pair]:
    return [
        Pair("contrasts", _choose(line, r"\1"), _choose(line, r"\2"), label == "same")
        for label, lines in _lists(_CONTRASTS_FILE).items()
        for line in lines.splitlines()
    ]


def _choose(line: str, side: str) -> str:
    return " ".join(_CHOICE.sub(side, line).split()).replace(" ?", "?")
