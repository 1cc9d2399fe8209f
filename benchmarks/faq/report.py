"""The FAQ benchmark's measurements and tables."""

import json
import tempfile
from dataclasses import dataclass
from io import StringIO
from pathlib import Path

import numpy as np
from django.core.management import call_command
from rest_framework.test import APIClient

from apps.accounts.keys import create_key
from apps.accounts.services import ensure_user
from apps.answercache.faq import traffic
from apps.core import sql
from benchmarks.faq.data import Faq, everyday_faq, read_faq, trap_faq
from benchmarks.harness import forget_traffic, print_table, verdict

HINT3_PRECISION = 0.92
_HEADER = ["FAQ", "Queries", "With no entry", "Served rightly", "Precision", "Served or suggested"]


@dataclass(frozen=True)
class Result:
    faq: Faq
    served: int
    right: int
    reached: int
    estimate: float

    @property
    def in_scope(self) -> int:
        return sum(row["answer"] is not None for row in self.faq.queries)

    def meets(self, coverage: float, precision: float, reach: float = 0) -> str:
        is_precise = self.right >= precision * self.served
        is_wide = self.right >= coverage * self.in_scope
        reached = f"; {verdict(self.reached >= reach * self.in_scope)}" if reach else ""
        return f"{verdict(is_wide)}; {verdict(is_precise)}{reached}"

    def cells(self) -> list[object]:
        asked = len(self.faq.queries)
        return [
            self.faq.name,
            asked,
            f"{1 - self.in_scope / asked:.0%} (taken as {self.estimate:.0%})",
            f"{self.right / self.in_scope:.1%}",
            f"{self.right / max(self.served, 1):.1%} of {self.served}",
            f"{self.reached / self.in_scope:.1%}",
        ]


class Report:
    def __init__(self, data: Path, *, is_held_out: bool) -> None:
        self._data, self._is_held_out = data, is_held_out
        key = create_key(user=ensure_user(username="asker"))
        self._api = APIClient(HTTP_AUTHORIZATION=f"Bearer {key}")

    def one_wording(self) -> None:
        stack = self._read("plain-stack")
        others = stack.without_a_third(), everyday_faq(self._data, is_held_out=self._is_held_out)
        found = self._measure(stack)
        rows = [[*found.cells(), found.meets(0.6, 0.98, 0.95)]]
        rows += [[*self._measure(faq).cells(), ""] for faq in others]
        print_table([*_HEADER, "60%; 98%; 95%"], rows)
        traps = self._measure(trap_faq(self._data, is_held_out=self._is_held_out))
        print(f"Of {len(traps.faq.queries)} reworded traps, {traps.served} were served.\n")

    def hint3(self) -> None:
        rows = []
        for name in ("hint3-powerplay11", "hint3-sofmattress"):
            found = self._measure(self._read(name))
            peer, right = max(_peers(found.faq).items(), key=lambda each: each[1])
            target = found.meets((right + 1) / found.in_scope, HINT3_PRECISION, 0.85)
            rows.append([*found.cells(), f"{peer}, {right / found.in_scope:.1%}", target])
        print_table([*_HEADER, "Best platform at 92%", "More; 92%; 85%"], rows)

    def wordings(self) -> None:
        rows = []
        for whole in map(self._read, ("banking77", "clinc150")):
            rows += [[*self._measure(whole.with_wordings(n)).cells(), ""] for n in (1, 3, 10)]
            found = self._measure(whole)
            rows.append([*found.cells(), found.meets(0.72, 0.98)])
            rows.append([*self._measure(whole.without_a_third()).cells(), ""])
        print_table([*_HEADER, "72%; 98%"], rows)

    def _read(self, name: str) -> Faq:
        return read_faq(self._data, name, is_held_out=self._is_held_out)

    def _measure(self, faq: Faq) -> Result:
        _load(faq)
        answers = {" ".join(row["question"].split()): row["answer"] for row in faq.entries}
        served = right = reached = 0
        for query in faq.queries:
            found = self._api.post("/api/v1/cache/lookup", {"question": query["question"]}, "json")
            sql.release_connection()
            reply = found.json() if found.status_code == 200 else {"hit": None, "suggestions": []}
            entries = reply["hit"]["entries"] if reply["hit"] else reply["suggestions"]
            given = [answers[entry["question"]] for entry in entries]
            served += bool(reply["hit"])
            right += bool(reply["hit"]) and given == [query["answer"]]
            reached += query["answer"] in given
        return Result(faq, served, right, reached, traffic.unanswered_share())


def _load(faq: Faq) -> None:
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump(faq.entries, file)
        file.flush()
        quiet = {"stdout": StringIO(), "stderr": StringIO()}
        call_command("seed_global_cache", file.name, "--replace", **quiet)
    forget_traffic()


def _peers(faq: Faq) -> dict[str, int]:
    """Each platform's most right answers at the precision, its threshold chosen in hindsight."""
    best = {}
    for peer in faq.queries[0]["peers"]:
        said = [(*row["peers"][peer], row["answer"]) for row in faq.queries]
        scores = np.array([score for answer, score, _ in said if answer])
        is_right = np.array([answer == truth for answer, _, truth in said if answer])
        served = (is_right[scores >= cut] for cut in set(scores))
        best[peer] = max((int(s.sum()) for s in served if s.mean() >= HINT3_PRECISION), default=0)
    return best
