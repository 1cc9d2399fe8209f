from collections import Counter
from dataclasses import dataclass
from enum import StrEnum

from apps.providers.run import Run
from apps.providers.types import Stop


class Grade(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAILED = "FAILED"


@dataclass(frozen=True)
class Finding:
    grade: Grade
    lines: list[str]


def against(seconds: float, setting: str, deadline: float) -> str:
    return f"Took {seconds:.2f} s of the {deadline:g} s that DEPTHAWARE_{setting} allows."


def failed_calls(run: Run) -> Counter[str]:
    """By error code. The steps under test carry on after a failure, so only the trace tells."""
    outcomes = (note["outcome"] for note in run.trace if note["step"] == "model_call")
    return Counter(outcome for outcome in outcomes if outcome not in list(Stop))


def why_calls_failed(run: Run) -> list[str]:
    return [f"Calls that ended in {code}: {calls}." for code, calls in failed_calls(run).items()]
