"""FAQs and their queries. The first half of the queries is for tuning, the second held out."""

import json
import random
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from benchmarks.harness import read_jsonl
from benchmarks.matching.data import Pair, read_pairs

Row = dict[str, Any]

_TRAPS = "reworded traps"


@dataclass(frozen=True)
class Faq:
    name: str
    entries: list[Row]
    # `answer` is None where no entry answers.
    queries: list[Row]

    def with_wordings(self, count: int) -> "Faq":
        entries = [row | {"phrasings": row["phrasings"][: count - 1]} for row in self.entries]
        return replace(self, name=f"{self.name}, {count} an entry", entries=entries)

    def without_a_third(self) -> "Faq":
        """The queries of the missing entries stay, close to their siblings and unanswerable."""
        entries = random.Random(0).sample(self.entries, len(self.entries) * 2 // 3)
        kept = {row["answer"] for row in entries}
        queries = [row if row["answer"] in kept else row | {"answer": None} for row in self.queries]
        return Faq(f"{self.name}, a third missing", entries, queries)


def read_faq(data: Path, name: str, *, is_held_out: bool) -> Faq:
    entries = json.loads((data / "faq" / f"{name}.json").read_text(encoding="utf-8"))
    queries = read_jsonl(data / "faq" / f"{name}-queries.jsonl")
    half = queries[len(queries) // 2 :] if is_held_out else queries[: len(queries) // 2]
    return Faq(name, [{"phrasings": []} | row for row in entries], half)


def everyday_faq(data: Path, *, is_held_out: bool) -> Faq:
    """Model-written. A third of the queries differ from an entry in one detail."""
    pairs = read_pairs(data, "everyday")[is_held_out]
    pairs = [pair for pair in pairs if pair.kind != _TRAPS]
    return _of_pairs("everyday", pairs)


def trap_faq(data: Path, *, is_held_out: bool) -> Faq:
    """Model-written. Every query rewords an entry freely, and changes one detail."""
    pairs = [pair for pair in read_pairs(data, "everyday")[is_held_out] if pair.kind == _TRAPS]
    return _of_pairs(_TRAPS, pairs)


def _of_pairs(name: str, pairs: list[Pair]) -> Faq:
    answers = {pair.cached: f"Answer {number}." for number, pair in enumerate(pairs)}
    entries = [{"question": q, "answer": a, "phrasings": []} for q, a in answers.items()]
    queries = [
        {"question": pair.asked, "answer": answers[pair.cached] if pair.is_same else None}
        for pair in pairs
    ]
    return Faq(name, entries, queries)
