"""Real answers, by models and people, whose faithfulness MTRAG's raters marked from 1 to 4."""

import random
import re
import statistics
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks import harness

Row = dict[str, Any]

LEAST_FAITHFUL, MOST_UNFAITHFUL, MOST_SWAPPED = 0.60, 0.10, 0.05
_FACTS = {"number": r"(?<=[a-z] )\d+\b(?!\. )", "name": r"(?<=[a-z] )[A-Z][a-z]{3,}\b"}


def report(data: Path, split: str) -> None:
    """Tuning saw the even faithful answers and, as they are so few, every unfaithful one."""
    rows = harness.read_jsonl(data / "answers-mtrag.jsonl")
    faithful = [row for row in rows[split == "held-out" :: 2] if min(row["faithfulness"]) == 4]
    unfaithful = [row for row in rows if statistics.median(row["faithfulness"]) <= 2]
    table = [
        _row("Every rater gave 4", faithful, least=LEAST_FAITHFUL),
        _row("A median of 2 or less", unfaithful, most=MOST_UNFAITHFUL),
    ]
    for fact, pattern in _FACTS.items():
        swapped = [each for row in faithful for each in _swapped(row, pattern)]
        table.append(_row(f"Faithful, but for a {fact}", swapped, most=MOST_SWAPPED))
    harness.print_table(["Rated answers", "Rows", "Reach the gate", "Target"], table)


def _swapped(row: Row, pattern: str) -> Iterator[Row]:
    """Up to two copies, each with one fact changed for another from its own passages."""
    chance, answer = random.Random(0), row["answer"]
    places = list(re.finditer(pattern, answer))
    known = set(re.findall(pattern, "\n".join(row["passages"])))
    for place in chance.sample(places, min(2, len(places))):
        if others := sorted(known - {place[0]}):
            changed = answer[: place.start()] + chance.choice(others) + answer[place.end() :]
            yield row | {"answer": changed}


def _row(name: str, rows: list[Row], *, least: float = 0, most: float = 1) -> list[object]:
    share = statistics.fmean(map(_reaches_the_gate, rows))
    return [name, len(rows), f"{share:.1%}", harness.verdict(least <= share <= most)]


def _reaches_the_gate(row: Row) -> bool:
    """The answers have no markers, so only the part that the verifier decides is counted."""
    from django.conf import settings

    from apps.encyclopedia import integrity

    evidence = dict(enumerate(row["passages"], 1))
    found = integrity.score(
        answer=row["answer"], evidence=evidence, is_complete=True, question=row["question"]
    )
    return bool(found.parts["support"] >= settings.DRAFT_WRITE_GATE)
