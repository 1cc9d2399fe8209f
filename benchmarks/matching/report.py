"""The matching benchmark's measurements and tables."""

import json
import statistics
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks import harness
from benchmarks.matching import chart as matching_chart
from benchmarks.matching import data as matching_data
from benchmarks.matching import speed, systems
from benchmarks.matching.data import Pair
from benchmarks.matching.systems import Product, Trial, by_cosine, by_gptcache, embed

OURS, PEER = "depthaware", "GPTCache"
COSINES = {"Cosine 0.85": 0.85, "Cosine 0.95": 0.95}
SYSTEMS = (OURS, *COSINES, PEER)
SERVED_TARGETS = {"quora same": 0.32, "comqa same": 0.55} | {
    "everyday rewordings": 0.5,
    "everyday near repeats": 0.9,
}
WRONG_LIMIT, KEPT_TARGET = 0.02, 0.85
FAQ_COVERAGE, FAQ_PRECISION = 0.72, 0.98


@dataclass(frozen=True)
class Result:
    served_by: dict[str, bool]
    is_for_the_judge: bool
    score: float
    cosine: float


def report(data: Path, limit: int | None, chart: Path) -> None:
    product = Product()
    sets = [matching_data.read_pairs(data, name)[1][:limit] for name in matching_data.PAIR_SETS]
    groups = measure_pairs(product, [pair for rows in sets for pair in rows])
    print_pairs(groups)
    draw(groups, chart)
    product.load_faq(None)
    print_strays(product, data, limit)
    speed.report(data, limit)
    for name in ("banking77", "clinc150"):
        queries = matching_data.held_out_queries(data, name)[:limit]
        print_faq(product, data / "faq" / f"{name}.json", queries)


def measure_pairs(product: Product, rows: list[Pair]) -> dict[str, list[Result]]:
    trials, outcomes, scores = [], [], []
    for number, pair in enumerate(rows):
        product.store(pair.cached, f"pair {number}")
        outcomes.append(product.ask(pair.asked, f"pair {number}"))
        scores.append(systems.servable_score(pair.cached, pair.asked))
        trials.append(Trial(embed([pair.cached]), embed([pair.asked])))
    groups = defaultdict(list)
    for pair, trial, outcome, score, (peer_row,) in zip(
        rows, trials, outcomes, scores, by_gptcache(trials), strict=True
    ):
        cosine = float(trial.cached[0] @ trial.asked[0])
        served = {OURS: outcome.answer is not None, PEER: peer_row is not None}
        served |= {name: cosine >= threshold for name, threshold in COSINES.items()}
        groups[pair.group].append(Result(served, outcome.is_for_the_judge, score, cosine))
    return groups


def served_share(results: list[Result], system: str) -> float:
    return statistics.fmean(result.served_by[system] for result in results)


def print_pairs(groups: dict[str, list[Result]]) -> None:
    rows = []
    for group, results in sorted(groups.items(), key=lambda item: item[0].split()[::-1]):
        kept = statistics.fmean(each.served_by[OURS] or each.is_for_the_judge for each in results)
        shares = [f"{served_share(results, system):.1%}" for system in SYSTEMS]
        targets = pair_targets(group, served_share(results, OURS), kept)
        rows.append([group, len(results), *shares, f"{kept:.1%}", targets])
    harness.print_table(
        ["Pairs served", "Rows", *SYSTEMS, "Served or to the judge", "Target"], rows
    )


def pair_targets(group: str, served: float, kept: float) -> str:
    if group.endswith(("different", "traps")):
        return f"at most {WRONG_LIMIT:.0%} served: {harness.verdict(served <= WRONG_LIMIT)}"
    targets = [f"{KEPT_TARGET:.0%} served or judged: {harness.verdict(kept >= KEPT_TARGET)}"]
    if target := SERVED_TARGETS.get(group):
        targets.insert(0, f"{target:.0%} served: {harness.verdict(served >= target)}")
    return "; ".join(targets)


def draw(groups: dict[str, list[Result]], path: Path) -> None:
    panels = []
    for right, wrong in (("quora same", "quora different"), ("comqa same", "ambignq different")):
        hits, misses = groups[right], groups[wrong]
        curves = {
            OURS: matching_chart.curve([r.score for r in misses], [r.score for r in hits]),
            "Cosine": matching_chart.curve([r.cosine for r in misses], [r.cosine for r in hits]),
        }
        marks = {name: (served_share(misses, name), served_share(hits, name)) for name in SYSTEMS}
        panels.append(matching_chart.Panel(right, wrong, curves, marks))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(matching_chart.render(panels, limit=WRONG_LIMIT), encoding="utf-8")


def print_strays(product: Product, data: Path, limit: int | None) -> None:
    rows = []
    for name in ("general-questions", "xquad-questions"):
        questions = harness.read_jsonl(data / "vault" / f"{name}.jsonl")[:limit]
        served = sum(product.ask(row["question"], "faq").answer is not None for row in questions)
        rows.append([name, len(questions), served])
    harness.print_table(["Put to the built-in FAQ", "Rows", "Served"], rows)


def print_faq(product: Product, path: Path, queries: list[dict[str, Any]]) -> None:
    seconds = product.load_faq(path)
    outcomes = [product.ask(query["question"], "faq") for query in queries]
    answers = {OURS: [outcome.answer for outcome in outcomes]} | rival_answers(path, queries)
    truths = [query["answer"] for query in queries]
    rows = [[system, *faq_figures(answers[system], truths)] for system in SYSTEMS]
    header = ["Answered rightly", "Precision", "Out of scope, served"]
    target = f"{FAQ_COVERAGE:.0%} at {FAQ_PRECISION:.0%}"
    harness.print_table([f"{path.stem}, {len(queries)} queries", *header, target], rows)
    lookup_ms = statistics.median(outcome.seconds for outcome in outcomes) * 1000
    print(f"Loaded and fitted in {seconds:.1f} s. A whole lookup takes {lookup_ms:.1f} ms.\n")


def rival_answers(path: Path, queries: list[dict[str, Any]]) -> dict[str, list[str | None]]:
    """The rivals hold every phrasing as an entry of its own."""
    entries = json.loads(path.read_text(encoding="utf-8"))
    held = [(text, e["answer"]) for e in entries for text in (e["question"], *e["phrasings"])]
    trial = Trial(embed([text for text, _ in held]), embed([row["question"] for row in queries]))
    served = {name: by_cosine(trial, threshold) for name, threshold in COSINES.items()}
    served[PEER] = by_gptcache([trial])[0]
    return {
        name: [None if row is None else held[row][1] for row in rows]
        for name, rows in served.items()
    }


def faq_figures(answers: Sequence[str | None], truths: Sequence[str | None]) -> list[str]:
    served = [(answer, truth) for answer, truth in zip(answers, truths, strict=True) if answer]
    right = sum(answer == truth for answer, truth in served)
    coverage, precision = right / sum(map(bool, truths)), right / max(len(served), 1)
    strays = f"{sum(truth is None for _, truth in served)} of {truths.count(None)}"
    is_met = coverage >= FAQ_COVERAGE and precision >= FAQ_PRECISION
    return [f"{coverage:.1%}", f"{precision:.1%}", strays, harness.verdict(is_met)]
