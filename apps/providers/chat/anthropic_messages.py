from collections.abc import Generator, Iterable, Sequence
from itertools import groupby
from typing import Any

from apps.providers.chat.dialect import Dialect, Json, make_reply, reply_tokens, usage_of
from apps.providers.structured import json_object
from apps.providers.types import ChatRequest, Message, Reply, Stop, ToolCall

_STOPS = {
    "end_turn": Stop.COMPLETE,
    "stop_sequence": Stop.COMPLETE,
    "tool_use": Stop.TOOL_USE,
    "refusal": Stop.REFUSED,
    "max_tokens": Stop.CUT_OFF,
    "model_context_window_exceeded": Stop.CUT_OFF,
    "pause_turn": Stop.CUT_OFF,
    "schema_enforcement_failed": Stop.CUT_OFF,
}
_INPUT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_GROWING_FIELDS = ("text", "thinking", "signature", "partial_json")


class AnthropicMessages(Dialect):
    def endpoint(self, client: Any) -> Any:
        return client.messages

    def body(self, request: ChatRequest, *, stream: bool) -> Json:
        tools = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
            for tool in request.tools
        ]
        body = {
            "system": request.whole_system,
            "messages": _turns(request.messages),
            "max_tokens": reply_tokens(request),
            "tools": tools,
            "output_config": request.json_schema and _output_config(request.json_schema),
            "stream": stream,
        }
        return {name: value for name, value in body.items() if value}

    def gather(self, events: Iterable[Json]) -> Generator[str, None, Json | None]:
        blocks: dict[int, Json] = {}
        usage: Json = {}
        stop_reason = None
        for event in events:
            if event["type"] == "message_start":
                usage |= event["message"].get("usage") or {}
            elif event["type"] == "content_block_start":
                blocks[event["index"]] = event["content_block"]
            elif event["type"] == "content_block_delta":
                _grow(blocks[event["index"]], event["delta"])
                yield event["delta"].get("text", "")
            elif event["type"] == "message_delta":
                usage |= {name: n for name, n in (event.get("usage") or {}).items() if n}
                stop_reason = event["delta"].get("stop_reason")
        content = [_finished(block) for block in blocks.values()]
        whole = {"content": content, "stop_reason": stop_reason, "usage": usage}
        return whole if stop_reason else None

    def read(self, response: Json) -> Reply:
        # The API refuses an empty text block when it is handed back.
        blocks = [block for block in response["content"] if block.get("text") != ""]
        text = "".join(block["text"] for block in blocks if block["type"] == "text")
        uses = [block for block in blocks if block["type"] == "tool_use"]
        calls = [ToolCall(use["id"], use["name"], json_object(use["input"])) for use in uses]
        for use, call in zip(uses, calls, strict=True):
            use["input"] = call.arguments or {}
        stop = _STOPS.get(response["stop_reason"], Stop.CUT_OFF)
        usage = usage_of(response, _INPUT_COUNTS, "output_tokens")
        return make_reply(text, stop, calls, usage, blocks)


def _output_config(schema: Json) -> Json:
    from anthropic import transform_schema

    return {"format": {"type": "json_schema", "schema": transform_schema(schema)}}


def _turns(messages: Sequence[Message]) -> list[Json]:
    """Roles must alternate, and all results of one round of calls share a user turn."""
    spoken = [message for message in messages if _blocks(message)]
    return [
        {
            "role": "assistant" if is_assistant else "user",
            "content": [block for message in turn for block in _blocks(message)],
        }
        for is_assistant, turn in groupby(spoken, lambda message: message.role == "assistant")
    ]


def _blocks(message: Message) -> list[Json]:
    if message.vendor_blocks:
        return list(message.vendor_blocks)
    if message.role == "tool":
        result = {"tool_use_id": message.tool_call_id, "content": message.content}
        return [{"type": "tool_result", **result}]
    uses = [
        {"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments or {}}
        for call in message.tool_calls
    ]
    return [{"type": "text", "text": message.content}, *uses] if message.content.strip() else uses


def _grow(block: Json, delta: Json) -> None:
    for field in _GROWING_FIELDS:
        if delta.get(field):
            block[field] = (block.get(field) or "") + delta[field]


def _finished(block: Json) -> Json:
    if "partial_json" in block:
        block["input"] = block.pop("partial_json")
    return block
