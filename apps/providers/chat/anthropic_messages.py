import re
from collections.abc import Generator, Iterable, Sequence
from itertools import groupby
from typing import Any

from apps.providers.chat import effort, in_words, schemas
from apps.providers.chat.dialect import Dialect, Json, make_reply, present, reply_tokens
from apps.providers.chat.options import Option, Options
from apps.providers.chat.usage import count
from apps.providers.run import Usage
from apps.providers.structured import json_object
from apps.providers.types import ChatRequest, Image, Message, Reply, Stop, ToolCall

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
_GROWING_FIELDS = ("text", "thinking", "signature", "partial_json")
_CACHED = {"type": "ephemeral"}

_FORCED_TOOL = Option("forced tool", "tool_choice")
_SCHEMA = Option("schema", r"output_config\.format|output.format|schema|grammar", is_lasting=False)
# A client may ask for all that the model can write.
_ROOM_TO_THINK = Option("room for thinking", r"max_tokens: \d+ >", is_lasting=False)
_CACHING = Option("caching", "cache_control")
_LOOP_WITHOUT_THINKING = Option("calls without thinking", "expected .?thinking", is_lasting=False)
# Some models take the one, some the other, and some always think.
_THINKING_OFF = [Option(kind, "thinking") for kind in ("disabled", "between_tools")]


class AnthropicMessages(Dialect):
    def endpoint(self, client: Any) -> Any:
        return client.messages

    def body(self, request: ChatRequest, options: Options, *, stream: bool) -> Json:
        tool_choice = _tool_choice(request, options)
        request = request if tool_choice else in_words.with_tool_choice(request)
        output_format = _output_format(request, options)
        request = request if output_format else in_words.with_schema(request)
        is_cached = options.allow(_CACHING)
        is_a_loop = any(message.role == "tool" for message in request.messages)
        body = {
            "system": _system(request) if is_cached else request.whole_system,
            "messages": _turns(request.messages),
            # The next step of a loop starts with all of this one.
            "cache_control": is_cached and is_a_loop and _CACHED,
            "max_tokens": reply_tokens(request, thinks=options.allow(_ROOM_TO_THINK)),
            "tools": [
                {"name": t.name, "description": t.description, "input_schema": t.parameters}
                for t in request.tools
            ],
            "tool_choice": tool_choice,
            "thinking": _thinking(request, options, is_a_loop=is_a_loop),
            "output_config": present(
                {"format": output_format, "effort": _effort(request, options)}
            ),
            "stream": stream,
        }
        return present(body)

    def gather(
        self, events: Iterable[Json], request: ChatRequest
    ) -> Generator[str, None, Json | None]:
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

    def read(self, response: Json, request: ChatRequest) -> Reply:
        # The API refuses an empty text block when it is handed back.
        blocks = [block for block in response["content"] if block.get("text") != ""]
        text = "".join(block["text"] for block in blocks if block["type"] == "text")
        uses = [block for block in blocks if block["type"] == "tool_use"]
        calls = [ToolCall(use["id"], use["name"], json_object(use["input"])) for use in uses]
        for use, call in zip(uses, calls, strict=True):
            use["input"] = call.arguments or {}
        stop = _STOPS.get(response["stop_reason"], Stop.CUT_OFF)
        figures = response.get("usage")
        has_thought = any("thinking" in block["type"] for block in blocks)
        thought = count(figures, "output_tokens_details", "thinking_tokens")
        thinking = None if has_thought and not thought else thought
        return make_reply(
            text, stop, calls, _usage(figures), thinking_tokens=thinking, blocks=blocks
        )


def _system(request: ChatRequest) -> list[Json]:
    stable = {"type": "text", "text": request.system, "cache_control": _CACHED}
    tail = {"type": "text", "text": request.system_tail}
    return [block for block in (stable, tail) if str(block["text"]).strip()]


def _tool_choice(request: ChatRequest, options: Options) -> Json | None:
    if request.must_call_a_tool and options.allow(_FORCED_TOOL):
        name = request.forced_tool
        return {"type": "tool", "name": name} if name else {"type": "any"}
    return {"type": "none"} if request.forbids_tools else None


def _output_format(request: ChatRequest, options: Options) -> Json | None:
    schema = request.json_schema and schemas.for_anthropic(request.json_schema)
    return {"type": "json_schema", "schema": schema} if schema and options.allow(_SCHEMA) else None


def _thinking(request: ChatRequest, options: Options, *, is_a_loop: bool) -> Json | None:
    lacks_its_thinking = is_a_loop and not options.allow(_LOOP_WITHOUT_THINKING)
    is_off = effort.wanted(request) == "none" or lacks_its_thinking
    kind = options.first(_THINKING_OFF) if is_off else ""
    return {"type": kind} if kind else None


def _effort(request: ChatRequest, options: Options) -> str:
    offered = [level for level in effort.levels(request) if level.name not in {"none", "minimal"}]
    return options.first(offered)


def _usage(figures: object) -> Usage:
    read = count(figures, "cache_read_input_tokens")
    written = count(figures, "cache_creation_input_tokens")
    return Usage(
        count(figures, "input_tokens") + read + written,
        count(figures, "output_tokens"),
        cached_tokens=read,
        cache_write_tokens=written,
    )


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
        result = {"tool_use_id": _call_id(message.tool_call_id), "content": message.content}
        return [{"type": "tool_result", **result}]
    uses = [
        {"type": "tool_use", "id": _call_id(c.id), "name": c.name, "input": c.arguments or {}}
        for c in message.tool_calls
    ]
    texts = [{"type": "text", "text": message.content}] if message.content.strip() else []
    return [*map(_image, message.images), *texts, *uses]


def _call_id(given: str) -> str:
    """A client's history may hold another vendor's ids, with characters that this one refuses."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", given)


def _image(image: Image) -> Json:
    if not image.url.lower().startswith("data:"):
        return {"type": "image", "source": {"type": "url", "url": image.url}}
    header, _, data = image.url[len("data:") :].partition(",")
    media_type = header.partition(";")[0].lower().replace("image/jpg", "image/jpeg")
    return {"type": "image", "source": {"type": "base64", "media_type": media_type, "data": data}}


def _grow(block: Json, delta: Json) -> None:
    for field in _GROWING_FIELDS:
        if delta.get(field):
            block[field] = (block.get(field) or "") + delta[field]


def _finished(block: Json) -> Json:
    if "partial_json" in block:
        block["input"] = block.pop("partial_json")
    return block
