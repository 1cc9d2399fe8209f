"""What `benchmarks.retrieval` measures. Import it once Django is set up."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from statistics import fmean
from typing import Any
from uuid import UUID

from apps.core.text import estimate_tokens
from apps.providers.query import Query
from apps.providers.run import Run
from apps.retrieval.research.inquiry import research
from apps.retrieval.search.hybrid import search
from apps.retrieval.types import Method, Research
from benchmarks.harness import print_table, read_jsonl, verdict
from benchmarks.retrieval.baseline import ZScoreFusion
from benchmarks.retrieval.vaults import load_vault

Row = dict[str, Any]
Ranker = Callable[[str, int], list[UUID]]

# An answer has at most 600 characters, of which its label takes 40.
_LONGEST_SUMMARY = 560


@dataclass(frozen=True)
class Measure:
    name: str
    questions: list[Row]
    score: Callable[[Row], float]
    target: float | None = None


class Vault:
    def __init__(self, data: Path, corpus: str) -> None:
        self.user_id, self.names = load_vault(data, corpus)
        self.questions = read_jsonl(data / "vault" / f"{corpus}-questions.jsonl")
        self.general = read_jsonl(data / "vault" / "general-questions.jsonl")
        self.research = cache(self._research)

    def baselines(self) -> dict[str, Ranker]:
        return {
            "vectors alone": partial(self.search, method=Method.VECTOR),
            "text alone": partial(self.search, method=Method.TEXT),
            "z-score sum of vectors and half BM25": ZScoreFusion(self.user_id).rank,
        }

    def search(self, question: str, limit: int, method: Method = Method.HYBRID) -> list[UUID]:
        found = search(user_id=self.user_id, query=Query(question), limit=limit, method=method)
        return list(dict.fromkeys(passage.document_id for passage in found))

    def sources(self, question: str, limit: int) -> list[UUID]:
        return [source.document_id for source in self.research(question).sources[:limit]]

    def ndcg(self, rank: Ranker, row: Row) -> float:
        hits = [self.names[key] in row["documents"] for key in rank(row["question"], 10)]
        return _discounted(hits) / _discounted([True] * min(10, len(row["documents"])))

    def has_both(self, rank: Ranker, row: Row) -> bool:
        return set(row["documents"]) <= {self.names[key] for key in rank(row["question"], 5)}

    def quotes_answer(self, row: Row) -> bool:
        summary = self.research(row["question"]).summary
        return len(summary) <= _LONGEST_SUMMARY and row["answer"] in summary

    def reports_gap(self, row: Row) -> bool:
        return not self.research(row["question"]).found

    def for_a_model(self, row: Row) -> str:
        return self.research(row["question"], for_model=True).summary

    def top_five(self, row: Row) -> str:
        found = search(user_id=self.user_id, query=Query(row["question"]), limit=5)
        return "\n".join(passage.text for passage in found)

    def _research(self, question: str, for_model: bool = False) -> Research:
        return research(user_id=self.user_id, query=Query(question), run=Run(), for_model=for_model)


def report(data: Path, corpora: Sequence[str], halves: Sequence[str]) -> None:
    for corpus in corpora:
        measures = _MEASURES[corpus](Vault(data, corpus))
        rows = (_row(measure, halves) for measure in measures)
        print_table([corpus, *halves, f"target, {halves[-1]}"], rows)


def _scifact(vault: Vault) -> Iterator[Measure]:
    for name, rank in vault.baselines().items():
        yield Measure(f"nDCG@10, {name}", vault.questions, partial(vault.ndcg, rank))
    yield Measure(
        "nDCG@10, hybrid search", vault.questions, partial(vault.ndcg, vault.search), 0.73
    )


def _hotpot(vault: Vault) -> Iterator[Measure]:
    for name, rank in {**vault.baselines(), "one hybrid search": vault.search}.items():
        yield Measure(f"both in five, {name}", vault.questions, partial(vault.has_both, rank))
    has_both = partial(vault.has_both, vault.sources)
    yield Measure("both in five, research", vault.questions, has_both, 0.78)
    yield Measure("general questions not found", vault.general, vault.reports_gap, 0.9)


def _xquad(vault: Vault) -> Iterator[Measure]:
    yield Measure("quoted answer holds the span", vault.questions, vault.quotes_answer, 0.88)
    yield Measure("general questions not found", vault.general, vault.reports_gap, 0.9)
    for name, text in {
        "top five passages": vault.top_five,
        "what a model gets": vault.for_a_model,
    }.items():
        yield Measure(f"span in {name}", vault.questions, lambda r, t=text: r["answer"] in t(r))
        yield Measure(f"tokens in {name}", vault.questions, lambda r, t=text: estimate_tokens(t(r)))


_MEASURES = {"scifact": _scifact, "hotpot": _hotpot, "xquad": _xquad}


def _row(measure: Measure, halves: Sequence[str]) -> list[str]:
    parts = (measure.questions[half == "held-out" :: 2] for half in halves)
    means = [fmean(map(measure.score, part)) for part in parts]
    target = f"{measure.target}: {verdict(means[-1] >= measure.target)}" if measure.target else ""
    return [
        measure.name,
        *(f"{mean:.3f}" if mean <= 1 else f"{mean:.0f}" for mean in means),
        target,
    ]


def _discounted(hits: Sequence[bool]) -> float:
    return sum(hit / math.log2(place + 2) for place, hit in enumerate(hits))
