"""Whether a client's instructions set a task, which no curated answer may stand in for."""

from functools import lru_cache

from django.conf import settings

from apps.chat.request import AskRequest, digest
from apps.core import prompts, redis
from apps.language import instructions as grammar
from apps.providers import registry
from apps.providers.choice import choose
from apps.providers.run import Run

_REMEMBERED_SECONDS = 30 * 86_400
# A model that gave no verdict is not asked again at every request.
# It is asked once for each system prompt, and a wrong guess would serve the FAQ to a task.
_LEAST_SECONDS = 4
_FAILURE_REMEMBERED_SECONDS = 300

_by_its_words = lru_cache(maxsize=256)(grammar.sets_a_task)


def sets_a_task(request: AskRequest, run: Run) -> bool:
    """The client's own word, or else the grammar's, or else the fast model's, asked once."""
    if request.is_a_task is not None or not request.instructions:
        return bool(request.is_a_task)
    if (plain := _by_its_words(request.instructions)) is not None:
        return plain
    if registry.fast_model() is None:
        return False
    name = f"instructions:{digest(settings.FAST_MODEL, request.instructions)}"
    if known := redis.attempt(lambda client: client.get(name), otherwise=None):
        return bool(known == b"task")
    kind = choose(
        system=prompts.render("chat/instructions"),
        message=f"<instructions>{prompts.quoted(request.instructions)}</instructions>",
        field="kind",
        among=["persona", "task"],
        seconds=max(settings.JUDGE_SECONDS, _LEAST_SECONDS),
        run=run,
    )
    run.note("instructions", kind=kind)
    seconds = _REMEMBERED_SECONDS if kind else _FAILURE_REMEMBERED_SECONDS
    redis.attempt(lambda client: client.set(name, kind or "persona", ex=seconds), otherwise=None)
    return kind == "task"
