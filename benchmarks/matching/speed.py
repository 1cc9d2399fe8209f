"""Times `ask` in process: a hit that needs the verifier, against an exact one."""

from pathlib import Path

from rest_framework.test import APIClient

from apps.accounts.keys import create_key
from apps.accounts.services import ensure_user
from apps.answercache.matching.screening import Pair as Screened
from apps.answercache.matching.screening import screen
from apps.providers.query import Query
from benchmarks import harness
from benchmarks.matching.data import Pair, read_pairs

MOST_TIMES_SLOWER = 10
TIMED_PAIRS = 400


def report(data: Path, limit: int | None) -> None:
    """Call it with the built-in FAQ loaded, as on a new installation."""
    pairs = [pair for pair in read_pairs(data, "quora")[1][:limit] if pair.is_same][:TIMED_PAIRS]
    key = create_key(user=ensure_user(username="timed"))
    api = APIClient(HTTP_AUTHORIZATION=f"Bearer {key}")

    def ask(question: str) -> None:
        api.post("/api/v1/ask", {"question": question, "mode": "quick"}, format="json")

    open_pairs = [pair for pair in pairs if _needs_the_verifier(pair)]
    for pair in open_pairs:
        entry = {"question": pair.cached, "answer": "An answer.", "mode": "quick"}
        api.post("/api/v1/cache/entries", entry, format="json")
    timers = {
        "exact": harness.timer(ask, [pair.cached for pair in open_pairs]),
        "read": harness.timer(ask, [pair.asked for pair in open_pairs]),
    }
    exact, read = harness.median_ms_in_turns(timers, rounds=len(open_pairs), each=1).values()
    ratio = harness.at_most(read / exact, MOST_TIMES_SLOWER)
    harness.print_table(
        ["Pairs", "Exact hit", "With the verifier", "Ratio", f"Target: {MOST_TIMES_SLOWER}"],
        [[len(open_pairs), f"{exact:.1f} ms", f"{read:.1f} ms", *ratio]],
    )


def _needs_the_verifier(pair: Pair) -> bool:
    screened = screen(Query(pair.cached), Query(pair.asked))
    return isinstance(screened, Screened) and not screened.is_plain
