"""The judge, on pairs that a model wrote and labelled. They show a poor judge, not a good one."""

import json
import statistics
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.conf import settings

from apps.answercache import judge
from apps.answercache.judge import Ruling
from apps.providers.run import Run
from apps.runtime.model_checks.finding import Finding, Grade, failed_calls, why_calls_failed

_LEAST_ACCURACY = 0.8
_MOST_FAILED_CALLS = 3


@dataclass(frozen=True)
class Case:
    asked: str
    expected: Ruling
    ruling: Ruling | None
    seconds: float

    @property
    def is_wrong_hit(self) -> bool:
        return self.ruling is Ruling.APPLIES and self.expected is not Ruling.APPLIES


def pairs() -> list[dict[str, Any]]:
    return list(json.loads(Path(__file__).with_name("pairs.json").read_text(encoding="utf-8")))


def check(run: Run) -> Finding:
    cases = [_hear(pair, run) for pair in pairs() if failed_calls(run).total() < _MOST_FAILED_CALLS]
    right = sum(case.ruling is case.expected for case in cases)
    wrong_hits = [case for case in cases if case.is_wrong_hit]
    late = sum(case.seconds > settings.JUDGE_SECONDS for case in cases)
    lines = [
        f"Right on {right} of {len(cases)} pairs ({right / len(cases):.0%}). "
        f"Wrong answers approved: {len(wrong_hits)}. "
        f"No verdict: {sum(case.ruling is None for case in cases)}.",
        *(f"It would serve a wrong answer to: {case.asked}" for case in wrong_hits[:3]),
        *why_calls_failed(run),
        _latency([case.seconds for case in cases], late),
    ]
    if wrong_hits or right < len(cases) * _LEAST_ACCURACY:
        advice = "This is a poor judge. Set DEPTHAWARE_FAST_MODEL to a stronger model, or to none."
        return Finding(Grade.FAILED, [*lines, advice])
    if late > len(cases) / 2:
        return Finding(Grade.WARNING, [*lines, "A late verdict helps only the next asker."])
    return Finding(Grade.OK, lines)


def _hear(pair: dict[str, Any], run: Run) -> Case:
    # A request stops asking a judge that has failed once.
    run.failed_steps.clear()
    started = run.seconds
    ruling = judge.rule(
        cached_question=pair["question"],
        cached_answer=pair["answer"],
        asked=pair["asked"],
        summaries=pair.get("summaries", ()),
        run=run,
    )
    return Case(pair["asked"], Ruling(pair["verdict"]), ruling, run.seconds - started)


def _latency(seconds: list[float], late: int) -> str:
    return (
        f"Median {statistics.median(seconds):.2f} s, slowest {max(seconds):.2f} s; {late} took "
        f"more than the {settings.JUDGE_SECONDS:g} s that DEPTHAWARE_JUDGE_SECONDS allows."
    )
