"""Chat Completions, which Ollama, vLLM and llama.cpp each speak a little differently."""

import json
import re
import uuid
from collections.abc import Generator, Iterable
from typing import Any

from apps.providers.chat import completions_body, thinking
from apps.providers.chat.dialect import Dialect, Json, make_reply
from apps.providers.chat.options import Options
from apps.providers.chat.usage import count
from apps.providers.remote.failures import complaint
from apps.providers.run import Usage
from apps.providers.structured import json_object
from apps.providers.types import (
    ChatRequest,
    ModelError,
    ModelRejected,
    Reply,
    Stop,
    ToolCall,
    ToolsUnsupported,
)

_STOPS = {
    **dict.fromkeys(("stop", "eos", "eos_token", "end_turn", "stop_sequence"), Stop.COMPLETE),
    **dict.fromkeys(("tool_calls", "function_call"), Stop.TOOL_USE),
    "content_filter": Stop.REFUSED,
}
_TEXT_FIELDS = ("content", "refusal", "reasoning", "reasoning_content")
_ABOUT_TOOLS = re.compile(r"\btool|function.call")


class ChatCompletions(Dialect):
    """Learns whether its model thinks, and how, and remembers it."""

    def __init__(self) -> None:
        self.thinks = False
        # Whether replies start inside a block of thinking. None until one has been streamed.
        self._starts_in_thought: bool | None = None

    def endpoint(self, client: Any) -> Any:
        return client.chat.completions

    def body(self, request: ChatRequest, options: Options, *, stream: bool) -> Json:
        return completions_body.build(request, options, stream=stream, thinks=self.thinks)

    def amend(self, body: Json, options: Options, error: ModelError) -> bool:
        if options.give_up_named(error):
            return True
        if "tools" in body and _ABOUT_TOOLS.search(complaint(error.__cause__).lower()):
            raise ToolsUnsupported("This model's server does not support tools.") from error
        return error.code == ModelRejected.code and options.give_up_a_suspect()

    def gather(
        self, events: Iterable[Json], request: ChatRequest
    ) -> Generator[str, None, Json | None]:
        message: Json = dict.fromkeys(_TEXT_FIELDS, "") | {"tool_calls": []}
        finish_reason = usage = None
        text = thinking.Stream(request, starts_in_thought=self._starts_in_thought)
        for event in events:
            usage = event.get("usage") or usage
            for choice in event.get("choices") or ():
                finish_reason = choice.get("finish_reason") or finish_reason
                _grow(message, choice.get("delta") or {})
                yield text.advance(message["content"])
        if finish_reason in _STOPS and message["content"]:
            self._starts_in_thought = text.has_closed
        whole = {"choices": [{"message": message, "finish_reason": finish_reason}], "usage": usage}
        return whole if finish_reason else None

    def read(self, response: Json, request: ChatRequest) -> Reply:
        choice = response["choices"][0]
        message, figures = choice["message"], response.get("usage")
        # A whole JSON body has arrived complete, even if it gives no reason.
        stop = _STOPS.get(choice.get("finish_reason") or "stop", Stop.CUT_OFF)
        written = _content(message)
        text = self._answer_in(written, request, stop)
        calls = [_call(call) for call in message.get("tool_calls") or ()]
        usage, thought = _usage(figures)
        is_shown = text != written or message.get("reasoning") or message.get("reasoning_content")
        is_spent_unseen = stop is Stop.CUT_OFF and not calls and _is_no_start(written, request)
        self.thinks = bool(self.thinks or thought or is_shown or is_spent_unseen)
        return make_reply(
            text or message.get("refusal") or "",
            Stop.REFUSED if message.get("refusal") else stop,
            calls,
            usage,
            thinking_tokens=None if is_shown and not thought else thought,
            blocks=_signatures(message, calls),
        )

    def _answer_in(self, written: str, request: ChatRequest, stop: Stop) -> str:
        answer = thinking.after_lone_close(written, request)
        if answer is not None:
            self._starts_in_thought = True
            return answer
        is_all_thought = self._starts_in_thought and stop is Stop.CUT_OFF
        return "" if is_all_thought else thinking.visible(written)


def _is_no_start(written: str, request: ChatRequest) -> bool:
    return not written or (bool(request.json_schema) and thinking.opens_like_thinking(written))


def _usage(figures: object) -> tuple[Usage, int]:
    """The usage, and how much of its output was thinking."""
    read, written = count(figures, "prompt_tokens"), count(figures, "completion_tokens")
    thought = count(figures, "completion_tokens_details", "reasoning_tokens")
    # Gemini and xAI leave thinking out of the completion, though not out of the total.
    apart = max(0, count(figures, "total_tokens") - read - written) if read else 0
    apart = apart or (thought if thought > written else 0)
    cached = count(figures, "prompt_tokens_details", "cached_tokens")
    usage = Usage(
        read,
        written + apart,
        cached_tokens=cached or count(figures, "prompt_cache_hit_tokens"),
        cache_write_tokens=count(figures, "prompt_tokens_details", "cache_write_tokens"),
    )
    return usage, apart or thought


def _signatures(message: Json, calls: list[ToolCall]) -> list[Json]:
    """Gemini signs its calls in `extra_content`, and refuses a loop that loses it."""
    return [
        {"id": call.id, "extra_content": sent["extra_content"]}
        for call, sent in zip(calls, message.get("tool_calls") or (), strict=True)
        if sent.get("extra_content")
    ]


def _content(message: Json) -> str:
    content = message.get("content") or ""
    return content if isinstance(content, str) else "".join(p.get("text", "") for p in content)


def _grow(message: Json, delta: Json) -> None:
    for field in _TEXT_FIELDS:
        message[field] += _content({"content": delta.get(field)})
    for part in delta.get("tool_calls") or ():
        call = _call_in_progress(message["tool_calls"], part)
        call["extra_content"] = part.get("extra_content") or call.get("extra_content")
        function, added = call["function"], part.get("function") or {}
        arguments = added.get("arguments") or ""
        function["name"] = function["name"] or added.get("name") or ""
        function["arguments"] += arguments if isinstance(arguments, str) else json.dumps(arguments)


def _call_in_progress(calls: list[Json], part: Json) -> Json:
    """Some servers give every call the same index, or none, so a new id also starts a call."""
    index, call_id = part.get("index"), part.get("id")
    for call in reversed(calls):
        if call["index"] == index and (not call_id or call_id == call["id"]):
            return call
    calls.append({"index": index, "id": call_id, "function": {"name": "", "arguments": ""}})
    return calls[-1]


def _call(call: Json) -> ToolCall:
    function = call["function"]
    call_id = call.get("id") or f"call_{uuid.uuid4().hex[:12]}"
    return ToolCall(call_id, function["name"], json_object(function.get("arguments") or {}))
