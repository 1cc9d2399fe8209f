"""What `benchmarks.languages` measures. Import it once Django is set up."""

from pathlib import Path
from statistics import fmean

from apps.providers.query import Query
from benchmarks.awareness.accuracy import offered
from benchmarks.harness import print_table, verdict
from benchmarks.retrieval.measures import Row, Vault

LEAST_OFFERED, MOST_FALSE_OFFERS, LEAST_QUOTED = 0.85, 0.10, 0.80


def report(data: Path, *, is_held_out: bool) -> None:
    rows = [_row(name, Vault(data, name), is_held_out) for name in ("xquad-de", "xquad-zh")]
    shares = ["Right document offered", "False offers", "Gold span quoted"]
    print_table(["Vault", "Answerable + not", *shares], rows)


def _row(name: str, vault: Vault, is_held_out: bool) -> list[str]:
    def offers(row: Row) -> set[str]:
        return {vault.names[key] for key in offered(vault.user_id, Query(row["question"]))}

    questions = vault.questions[is_held_out::2]
    answerable = [row for row in questions if row["documents"]]
    others = [row for row in questions if not row["documents"]]
    found = fmean(not offers(row).isdisjoint(row["documents"]) for row in answerable)
    false = fmean(bool(offers(row)) for row in others)
    quoted = fmean(map(vault.quotes_answer, answerable))
    return [
        name,
        f"{len(answerable)} + {len(others)}",
        f"{found:.1%}, {verdict(found >= LEAST_OFFERED)}",
        f"{false:.1%}, {verdict(false <= MOST_FALSE_OFFERS)}",
        f"{quoted:.1%}, {verdict(quoted >= LEAST_QUOTED)}",
    ]
