"""Hands a parsed request, and what its headers ask for, to the pipeline."""

from collections.abc import Sequence
from uuid import UUID

from rest_framework.request import Request

from apps.accounts.authentication import user_id_of, user_of
from apps.chat import asking
from apps.chat.events import Steps
from apps.chat.request import AskRequest, CachePolicy, digest
from apps.chat.writing.call import answering_model
from apps.core import redis
from apps.core.errors import Invalid
from apps.core.modes import Mode
from apps.gateway.completions import utility
from apps.gateway.completions.parsing import Completion
from apps.providers.run import Run

_CHAT_ID_HEADERS = ("X-Chat-Id", "X-OpenWebUI-Chat-Id")
_ASKED_REMEMBERED_SECONDS = 7 * 86_400


def answer(
    request: Request, completion: Completion, run: Run, referenced: Sequence[UUID] = ()
) -> Steps[None]:
    if completion.is_utility:
        return utility.answer_chore(user_id_of(request), completion, run)
    mode = Mode(completion.model)
    if answering_model(mode) is None:
        _refuse_what_needs_a_model(completion)
    question = AskRequest(
        user=user_of(request),
        message=completion.message,
        mode=mode,
        replay_key=asking.replay_key_for(request.headers.get("Idempotency-Key", "")),
        is_a_task=_is_a_task(request),
        cache=_cache_policy(request, completion),
        transcript=completion.transcript,
        instructions=completion.instructions,
        json_schema=completion.json_schema,
        max_tokens=completion.max_tokens,
        stop=completion.stop,
        tools=completion.tools,
        images=completion.images,
        attachment=completion.attachment,
        referenced=tuple(referenced),
    )
    return asking.ask(question, run)


def _refuse_what_needs_a_model(completion: Completion) -> None:
    """A notice in their place would break the program that asked."""
    if completion.json_schema is not None:
        raise Invalid("A JSON answer needs a model, and none is set.", field="response_format")
    if completion.tools.must_call:
        raise Invalid("A tool call needs a model, and none is set.", field="tool_choice")


def _is_a_task(request: Request) -> bool | None:
    kind = request.headers.get("X-Depthaware-Instructions", "").strip().lower()
    if kind not in ("", "task", "persona"):
        raise Invalid("The header X-Depthaware-Instructions is either `task` or `persona`.")
    return kind == "task" if kind else None


def _cache_policy(request: Request, completion: Completion) -> CachePolicy:
    directives = {
        each.strip() for each in request.headers.get("Cache-Control", "").lower().split(",")
    }
    if "no-store" in directives:
        return CachePolicy.OFF
    is_fresh = _is_sent_again(request, completion) or "no-cache" in directives
    return CachePolicy.REFRESH if is_fresh else CachePolicy.USE


def _is_sent_again(request: Request, completion: Completion) -> bool:
    """Only a chat's id tells a regenerated first message from the same question in a new chat."""
    chat_id = next(filter(None, map(request.headers.get, _CHAT_ID_HEADERS)), None)
    is_retry = "Idempotency-Key" in request.headers
    if not chat_id or is_retry or answering_model(Mode(completion.model)) is None:
        return False
    said = [*(each.content for each in completion.transcript), completion.message]
    name = f"asked:{digest(user_id_of(request), chat_id, completion.model, said)}"
    return not redis.claim(name, seconds=_ASKED_REMEMBERED_SECONDS)
