"""Times a real `up` over HTTP, beside LiteLLM's proxy, on one scripted model. Needs Linux."""

import json
import random
import statistics
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from benchmarks import harness
from benchmarks.serving import clients
from benchmarks.serving.clients import ASK, COMPLETIONS, Case, Client, Route
from benchmarks.serving.model import running_model
from benchmarks.serving.peer import running_proxy
from benchmarks.serving.product import Asker, database_connections, memory_mb
from tests.support.live import Install, live_install

PROCESSES = 2
CLIENTS = 16
STREAMS = 100
CACHED = 500
REPEATED = 10
MANY = 300
PEER = "LiteLLM"

_FAQ = Path(__file__).resolve().parents[2] / "apps" / "answercache" / "faq" / "builtin.json"
_SETTINGS = {"DEPTHAWARE_RATE_LIMIT": "1000000/min", "DEPTHAWARE_WEB_PROCESSES": str(PROCESSES)}


@dataclass(frozen=True)
class Subject:
    """A user, the questions that are cached for them, and some that they have never asked."""

    asker: Asker
    own: list[str]
    faq: list[str]
    # Too many for a process to remember what it worked out from each.
    many: list[str]
    unasked: Iterator[str]


def main() -> None:
    data = harness.arguments(__doc__).parse_args().data
    with running_model() as (url, models), live_install(_SETTINGS | models) as live:
        subjects = prepare(live, data)
        with running_proxy(url, processes=PROCESSES) as proxy:
            peer = Case(proxy, subjects[0].own)
            report_hits(peer, subjects)
            report_throughput(peer, subjects)
        report_misses(subjects)
        report_streams(live, subjects)
        report_memory(live)


def prepare(live: Install, data: Path) -> list[Subject]:
    live.run("ingest", data / "handbook", "--library", "Handbook")
    general, xquad = (_questions(data, name) for name in ("general", "xquad"))
    empty, holder = (Asker(name, live, live.create_key(name)) for name in ("empty", "XQuAD"))
    holder.upload(harness.read_jsonl(data / "vault" / "xquad-documents.jsonl"))
    # Half of what the second user asks is about their documents, so offers come with the answers.
    mixed = [question for pair in zip(xquad, general, strict=False) for question in pair]
    return [_subject(empty, general), _subject(holder, mixed)]


def _questions(data: Path, name: str) -> list[str]:
    rows = harness.read_jsonl(data / "vault" / f"{name}-questions.jsonl")
    return random.Random(0).sample([row["question"] for row in rows], len(rows))


def _subject(asker: Asker, questions: list[str]) -> Subject:
    # The repeated ones are left for the model to answer, so that related documents become sources.
    asker.fill_cache(questions[2 * REPEATED : CACHED])
    faq = [entry["question"] for entry in json.loads(_FAQ.read_text()) if entry.get("answer")]
    faq = [question for question in faq if "{" not in question]
    own, faq = (list(islice(asker.exact_hits(each), REPEATED)) for each in (questions, faq))
    many = list(islice(asker.exact_hits(questions[2 * REPEATED :]), MANY))
    return Subject(asker, own, faq, many, iter(questions[CACHED:]))


def _cases(subjects: list[Subject]) -> dict[tuple[str, ...], Case]:
    return {
        (f"`{path}`", subject.asker.name, kind): Case(subject.asker.route(path), questions)
        for path in (COMPLETIONS, ASK)
        for subject in subjects
        for kind, questions in (("own", subject.own), ("FAQ", subject.faq))
    }


def report_hits(peer: Case, subjects: list[Subject]) -> None:
    with ExitStack() as stack:
        holder = subjects[-1]
        varied = Case(holder.asker.route(COMPLETIONS), holder.many)
        cases = {(PEER,): peer, **_cases(subjects)}
        cases[f"`{COMPLETIONS}`", holder.asker.name, f"{MANY} own in turn"] = varied
        timers = {name: stack.enter_context(case.hits()) for name, case in cases.items()}
        medians = harness.median_ms_in_turns(timers, rounds=10, each=30)
    theirs = medians.pop((PEER,))
    harness.print_table(
        ["Exact hit, median", "Vault", "Entry", "depthaware", PEER, "Times faster", "Target: 2.5"],
        (
            [*name, f"{ms:.1f} ms", f"{theirs:.1f} ms", *harness.at_least(theirs / ms, 2.5)]
            for name, ms in medians.items()
        ),
    )


def report_throughput(peer: Case, subjects: list[Subject]) -> None:
    cases = {(PEER,): peer, **_cases(subjects)}
    rates: dict[tuple[str, ...], list[float]] = {name: [] for name in cases}
    for _ in range(3):
        for name, case in cases.items():
            rates[name].append(clients.hits_a_second(case, clients=CLIENTS, seconds=1.5))
    medians = {name: statistics.median(each) for name, each in rates.items()}
    theirs = medians.pop((PEER,))
    title = f"Exact hits a second, {CLIENTS} clients, {PROCESSES} processes"
    harness.print_table(
        [title, "Vault", "Entry", "depthaware", PEER, "Times as many", "Target: 3"],
        (
            [*name, round(rate), round(theirs), *harness.at_least(rate / theirs, 3)]
            for name, rate in medians.items()
        ),
    )


def report_misses(subjects: list[Subject]) -> None:
    harness.print_table(
        ["A miss, median", "Vault", "Until the model is called", "Exact hit", "Ratio", "Target: 3"],
        (
            [f"`{path}`", subject.asker.name, *_miss_and_hit(subject, subject.asker.route(path))]
            for path in (COMPLETIONS, ASK)
            for subject in subjects
        ),
    )


def _miss_and_hit(subject: Subject, route: Route) -> list[str]:
    with Case(route, subject.own).hits() as hit, Client(route) as client:
        timers = {"miss": lambda: client.miss(next(subject.unasked)), "hit": hit}
        miss_ms, hit_ms = harness.median_ms_in_turns(timers, rounds=10, each=20).values()
    return [f"{miss_ms:.1f} ms", f"{hit_ms:.1f} ms", *harness.at_most(miss_ms / hit_ms, 3)]


def report_streams(live: Install, subjects: list[Subject]) -> None:
    streamer = subjects[0]
    questions = list(islice(streamer.unasked, STREAMS))
    with ExitStack() as stack:
        timers = {name: stack.enter_context(case.hits()) for name, case in _cases(subjects).items()}
        before = harness.median_ms_in_turns(timers, rounds=5, each=10)
        with clients.slow_answers(streamer.asker.route(COMPLETIONS), questions):
            busy = harness.median_ms_in_turns(timers, rounds=5, each=10)
            connections = database_connections(live)
        after = harness.median_ms_in_turns(timers, rounds=5, each=10)
    idle = {name: (before[name] + after[name]) / 2 for name in busy}
    harness.print_table(
        ["Exact hit, median", "Vault", "Entry", f"{STREAMS} streams", "Idle", "Ratio", "Target: 2"],
        (
            [*name, f"{ms:.1f} ms", f"{idle[name]:.1f} ms", *harness.at_most(ms / idle[name], 2)]
            for name, ms in busy.items()
        ),
    )
    print(f"Database connections of all processes during {STREAMS} streams: {connections}\n")


def report_memory(live: Install) -> None:
    parts = memory_mb(live)
    total = sum(parts.values())
    rows = [[name, f"{megabytes:.0f} MB"] for name, megabytes in parts.items()]
    whole = ["The whole of `up`", f"{total:.0f} MB; under 1,600: {harness.verdict(total < 1600)}"]
    harness.print_table(["Memory after these loads", "PSS"], [*rows, whole])


if __name__ == "__main__":
    main()
