"""The fast model as a second opinion. No judge, prose, a hang and a failure all give None."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Any

from django.conf import settings

from apps.core import prompts
from apps.core.text import truncate_to_tokens
from apps.providers import registry, structured
from apps.providers.run import Run
from apps.providers.types import ChatRequest, Message, ModelError


class Ruling(StrEnum):
    APPLIES = "applies"
    DIFFERENT = "different"
    OUTDATED = "outdated"


_SCHEMA = {
    "type": "object",
    "properties": {"verdict": {"type": "string", "enum": [ruling.value for ruling in Ruling]}},
    "required": ["verdict"],
    "additionalProperties": False,
}
# Only the answer is shortened: two long questions may differ in their last line.
_ANSWER_TOKENS = 1500
_REPLY_TOKENS = 50


def is_set() -> bool:
    return registry.fast_model() is not None


def rule(
    *, cached_question: str, cached_answer: str, asked: str, run: Run, summaries: Sequence[str] = ()
) -> Ruling | None:
    return _ask("judge", cached_question, cached_answer, run, asked=asked, summaries=summaries)


def contradicts(*, cached_question: str, cached_answer: str, passage: str, run: Run) -> bool:
    return _ask("conflict", cached_question, cached_answer, run, passage=passage) is Ruling.OUTDATED


def _ask(prompt: str, question: str, answer: str, run: Run, **values: Any) -> Ruling | None:
    model = registry.fast_model()
    # A request waits out the deadline once, however many tiers want a ruling.
    if model is None or "judge" in run.failed_steps:
        return None
    answer = truncate_to_tokens(answer, _ANSWER_TOKENS)
    request = _request(prompt, cached_question=question, cached_answer=answer, **values)
    try:
        reply = structured.ask_json(model, request, run)
    except ModelError:
        reply = None
    ruling = Ruling(reply["verdict"]) if reply else None
    run.note("judge", verdict=ruling)
    if ruling is None:
        run.failed_steps.add("judge")
    return ruling


def _request(prompt: str, **values: Any) -> ChatRequest:
    return ChatRequest(
        system=prompts.render(f"answercache/{prompt}_system"),
        messages=[Message("user", prompts.render(f"answercache/{prompt}", **values))],
        max_tokens=_REPLY_TOKENS,
        deadline_seconds=settings.JUDGE_SECONDS,
        json_schema=_SCHEMA,
    )
