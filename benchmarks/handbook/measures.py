"""What `benchmarks.handbook` measures. Import it once Django is set up."""

import io
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from django.core.management import call_command
from django.test import Client

from benchmarks.harness import print_table, read_jsonl, verdict

LEAST_OFFERED, LEAST_QUOTED, MOST_FALSE_OFFERS = 0.88, 0.78, 0.10


class Outcome(NamedTuple):
    kind: str
    is_answerable: bool
    is_offered: bool
    has_the_fact: bool


class Employee:
    def __init__(self, handbook: Path) -> None:
        key = io.StringIO()
        call_command("create_api_key", "employee", stdout=key)
        call_command("ingest", str(handbook), user="employee", verbosity=0, stdout=io.StringIO())
        headers = {"Authorization": f"Bearer {key.getvalue().strip()}", "Host": "localhost"}
        self._client = Client(headers=headers)

    def quoted_answer(self, question: str) -> str | None:
        """What a yes to the offer brings. None if there is no offer."""
        offer = self._post("ask", {"question": question, "cache": "off"})["offer"]
        return offer and self._post(f"offers/{offer['id']}/accept", {})["answer"]

    def _post(self, route: str, body: dict[str, str]) -> Any:
        return self._client.post(f"/api/v1/{route}", body, content_type="application/json").json()


def questions(*, is_held_out: bool) -> list[dict[str, Any]]:
    half = read_jsonl(Path(__file__).with_name("questions.jsonl"))[is_held_out::2]
    more = read_jsonl(Path(__file__).with_name("more_for_tuning.jsonl"))
    return half if is_held_out else half + more


def report(handbook: Path, *, is_held_out: bool) -> None:
    employee = Employee(handbook)
    rows = questions(is_held_out=is_held_out)
    outcomes = [outcome(row, employee.quoted_answer(row["question"])) for row in rows]
    answerable = [each for each in outcomes if each.is_answerable]
    others = [each for each in outcomes if not each.is_answerable]
    kinds = dict.fromkeys(each.kind for each in outcomes)
    groups = {kind: [each for each in outcomes if each.kind == kind] for kind in kinds}
    groups |= {"all that it answers": answerable, "all that it does not": others}
    print_table(
        ["Questions", "Count", "Offered", "Fact in the quoted answer"],
        (
            [name, len(it), *(f"{share:.1%}" for share in _shares(it))]
            for name, it in groups.items()
        ),
    )
    offered, quoted = _shares(answerable)
    print(f"{LEAST_OFFERED:.0%} offered: {verdict(offered >= LEAST_OFFERED)}")
    print(f"{LEAST_QUOTED:.0%} with the fact: {verdict(quoted >= LEAST_QUOTED)}")
    false = _shares(others)[0]
    print(f"At most {MOST_FALSE_OFFERS:.0%} false offers: {verdict(false <= MOST_FALSE_OFFERS)}")


def outcome(row: dict[str, Any], answer: str | None) -> Outcome:
    text = (answer or "").replace("’", "'").lower()
    has_the_fact = any(fact.lower() in text for fact in row["facts"])
    return Outcome(row["kind"], bool(row["facts"]), answer is not None, has_the_fact)


def _shares(outcomes: Sequence[Outcome]) -> tuple[float, float]:
    return fmean(it.is_offered for it in outcomes), fmean(it.has_the_fact for it in outcomes)
