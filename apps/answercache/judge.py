"""The fast model as a second opinion. No judge, prose, a hang and a failure all give None."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Any

from django.conf import settings

from apps.core import prompts
from apps.core.text import truncate_to_tokens
from apps.providers import registry
from apps.providers.choice import choose
from apps.providers.run import Run


class Ruling(StrEnum):
    APPLIES = "applies"
    DIFFERENT = "different"
    OUTDATED = "outdated"


# Only the answer is shortened: two long questions may differ in their last line.
_ANSWER_TOKENS = 1500


def is_set() -> bool:
    return registry.fast_model() is not None


def rule(
    *, cached_question: str, cached_answer: str, asked: str, run: Run, summaries: Sequence[str] = ()
) -> Ruling | None:
    return _ask("judge", cached_question, cached_answer, run, asked=asked, summaries=summaries)


def contradicts(*, cached_question: str, cached_answer: str, passage: str, run: Run) -> bool:
    return _ask("conflict", cached_question, cached_answer, run, passage=passage) is Ruling.OUTDATED


def _ask(prompt: str, question: str, answer: str, run: Run, **values: Any) -> Ruling | None:
    # A request waits out the deadline once, however many tiers want a ruling.
    if not is_set() or "judge" in run.failed_steps:
        return None
    cached = {
        "cached_question": question,
        "cached_answer": truncate_to_tokens(answer, _ANSWER_TOKENS),
    }
    verdict = choose(
        system=prompts.render(f"answercache/{prompt}_system"),
        message=prompts.render(f"answercache/{prompt}", **cached, **values),
        field="verdict",
        among=[ruling.value for ruling in Ruling],
        seconds=settings.LATE_JUDGE_SECONDS,
        run=run,
    )
    ruling = Ruling(verdict) if verdict else None
    run.note("judge", verdict=ruling)
    if ruling is None:
        run.failed_steps.add("judge")
    return ruling
