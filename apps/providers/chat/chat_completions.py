"""Chat Completions, which Ollama, vLLM and llama.cpp each speak a little differently."""

import json
import re
import uuid
from collections.abc import Generator, Iterable
from dataclasses import asdict
from typing import Any

from apps.core.prompts import render
from apps.providers.chat import thinking
from apps.providers.chat.dialect import Dialect, Json, make_reply, reply_tokens, usage_of
from apps.providers.chat.openai_responses import named_schema
from apps.providers.remote.failures import complaint
from apps.providers.structured import json_object
from apps.providers.types import (
    ChatRequest,
    Message,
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
# What a request can do without, and how a server that lacks it says so.
_OPTIONAL_FIELDS = {
    "stream_options": re.compile("stream_options|include_usage"),
    "response_format": re.compile("response.format|json.schema|grammar|structured output"),
    "stream": re.compile(r"\bstream(ing)?\b"),
}
_ABOUT_TOOLS = re.compile(r"\btool|function.call")


class ChatCompletions(Dialect):
    """Learns what its server lacks and whether its model thinks, and remembers both."""

    def __init__(self) -> None:
        self._unsupported: frozenset[str] = frozenset()
        self._thinks = False

    def endpoint(self, client: Any) -> Any:
        return client.chat.completions

    def body(self, request: ChatRequest, *, stream: bool) -> Json:
        schema = request.json_schema
        stream = stream and "stream" not in self._unsupported
        body = {
            "messages": _system(request) + [_message(message) for message in request.messages],
            "max_tokens": reply_tokens(request, thinks=self._thinks),
            "tools": [{"type": "function", "function": asdict(tool)} for tool in request.tools],
            "response_format": schema
            and {"type": "json_schema", "json_schema": named_schema(schema)},
            "stream_options": stream and {"include_usage": True},
        }
        kept = {name: v for name, v in body.items() if v and name not in self._unsupported}
        return kept | {"stream": stream}

    def amend(self, body: Json, error: ModelError) -> Json | None:
        said = complaint(error.__cause__).lower()
        if "tools" in body and _ABOUT_TOOLS.search(said):
            raise ToolsUnsupported("This model's server does not support tools.") from error
        if error.code != ModelRejected.code:
            return None
        for field, words in _OPTIONAL_FIELDS.items():
            if body.get(field) and words.search(said):
                self._unsupported |= {field}
                return _without(body, field, *(["stream_options"] if field == "stream" else []))
        # The limit may not fit a small context, or the server may know it by another name.
        if "max_tokens" in body and re.search("max_(completion_)?tokens|context length", said):
            return _without(body, "max_tokens")
        return _without(body, "response_format") if "response_format" in body else None

    def gather(self, events: Iterable[Json]) -> Generator[str, None, Json | None]:
        message: Json = dict.fromkeys(_TEXT_FIELDS, "") | {"tool_calls": []}
        finish_reason = usage = None
        shown = 0
        for event in events:
            usage = event.get("usage") or usage
            for choice in event.get("choices") or ():
                finish_reason = choice.get("finish_reason") or finish_reason
                _grow(message, choice.get("delta") or {})
                text = thinking.visible(message["content"], is_whole=False)
                yield text[shown:]
                shown = len(text)
        whole = {"choices": [{"message": message, "finish_reason": finish_reason}], "usage": usage}
        return whole if finish_reason else None

    def read(self, response: Json) -> Reply:
        choice = response["choices"][0]
        message = choice["message"]
        # A whole JSON body has arrived complete, even if it gives no reason.
        stop = _STOPS.get(choice.get("finish_reason") or "stop", Stop.CUT_OFF)
        text = thinking.visible(_content(message)) or message.get("refusal") or ""
        if _shows_thinking(message) and not self._thinks:
            self._thinks = True
            if stop is Stop.CUT_OFF:
                raise ModelError("The model spent its output on thinking.", retry_after=0)
        calls = [_call(call) for call in message.get("tool_calls") or ()]
        usage = usage_of(response, ["prompt_tokens"], "completion_tokens")
        return make_reply(text, Stop.REFUSED if message.get("refusal") else stop, calls, usage)


def _without(body: Json, *fields: str) -> Json:
    return {name: value for name, value in body.items() if name not in fields}


def _system(request: ChatRequest) -> list[Json]:
    system = request.whole_system
    if request.json_schema:
        # Many servers take `response_format` and ignore it.
        schema = json.dumps(request.json_schema)
        system = render("providers/json_reply", system=system, schema=schema)
    return [{"role": "system", "content": system}] if system else []


def _message(message: Message) -> Json:
    calls = [
        {
            "id": call.id,
            "type": "function",
            "function": {"name": call.name, "arguments": json.dumps(call.arguments or {})},
        }
        for call in message.tool_calls
    ]
    extras = {"tool_calls": calls, "tool_call_id": message.tool_call_id}
    present = {name: value for name, value in extras.items() if value}
    return {"role": message.role, "content": message.content, **present}


def _content(message: Json) -> str:
    content = message.get("content") or ""
    return content if isinstance(content, str) else "".join(p.get("text", "") for p in content)


def _shows_thinking(message: Json) -> bool:
    apart = message.get("reasoning") or message.get("reasoning_content")
    return bool(apart) or thinking.starts_thinking(_content(message))


def _grow(message: Json, delta: Json) -> None:
    for field in _TEXT_FIELDS:
        message[field] += _content({"content": delta.get(field)})
    for part in delta.get("tool_calls") or ():
        function = _call_in_progress(message["tool_calls"], part)["function"]
        added = part.get("function") or {}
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
