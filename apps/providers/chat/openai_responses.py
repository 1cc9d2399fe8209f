import hashlib
import json
from collections.abc import Generator, Iterable
from typing import Any

from apps.providers.chat import effort, schemas
from apps.providers.chat.dialect import Dialect, Json, make_reply, present, reply_tokens
from apps.providers.chat.options import Option, Options
from apps.providers.chat.usage import count, stable_tokens
from apps.providers.run import Usage
from apps.providers.structured import json_object
from apps.providers.types import ChatRequest, Message, ModelError, Reply, Stop, Tool, ToolCall

_TEXT_EVENTS = {"response.output_text.delta", "response.refusal.delta"}
_LAST_EVENTS = {"response.completed", "response.incomplete", "response.failed"}
# The cache starts at 1,024 tokens, and ours is an estimate.
_FEWEST_CACHED_TOKENS = 800

_STRICT = Option("strict", "invalid schema", is_lasting=False)
_BREAKPOINT = Option("cache breakpoint", "breakpoint")
_CACHE_KEY = Option("cache key", "prompt_cache_key")
_REASONING_ITEMS = Option("reasoning items", "encrypted.content.* not supported")


class OpenAIResponses(Dialect):
    def endpoint(self, client: Any) -> Any:
        return client.responses

    def body(self, request: ChatRequest, options: Options, *, stream: bool) -> Json:
        marked = _marked_system(request, options)
        # Nothing is stored there, so a tool loop has to carry the reasoning itself.
        carries_reasoning = bool(request.tools) and options.allow(_REASONING_ITEMS)
        body = {
            "instructions": "" if marked else request.whole_system,
            "input": marked + [item for message in request.messages for item in _items(message)],
            "prompt_cache_key": request.system and options.allow(_CACHE_KEY) and _key(request),
            "max_output_tokens": reply_tokens(request),
            "tools": [_tool(tool) for tool in request.tools],
            "tool_choice": _tool_choice(request),
            "include": carries_reasoning and ["reasoning.encrypted_content"],
            "text": _text_format(request, options),
            "reasoning": present({"effort": options.first(effort.levels(request))}),
            "stream": stream,
        }
        return {"store": False} | present(body)

    def gather(
        self, events: Iterable[Json], request: ChatRequest
    ) -> Generator[str, None, Json | None]:
        response = None
        for event in events:
            if event["type"] in _TEXT_EVENTS:
                yield event["delta"]
            elif event["type"] in _LAST_EVENTS:
                response = event["response"]
        return response

    def read(self, response: Json, request: ChatRequest) -> Reply:
        items = response.get("output") or []
        parts = [part for item in items if item["type"] == "message" for part in item["content"]]
        text = "".join(part.get("text") or part.get("refusal") or "" for part in parts)
        calls = [
            ToolCall(item["call_id"], item["name"], json_object(item["arguments"] or "{}"))
            for item in items
            if item["type"] == "function_call"
        ]
        stop = Stop.REFUSED if any(part.get("refusal") for part in parts) else _stop(response)
        figures = response.get("usage")
        has_thought = any(item["type"] == "reasoning" for item in items)
        thought = count(figures, "output_tokens_details", "reasoning_tokens")
        thinking = None if has_thought and not thought else thought
        blocks = items if calls else ()
        return make_reply(
            text, stop, calls, _usage(figures), thinking_tokens=thinking, blocks=blocks
        )


def _marked_system(request: ChatRequest, options: Options) -> list[Json]:
    """Newer models cache up to a mark, which `instructions` cannot carry."""
    is_worth_it = request.system and stable_tokens(request) >= _FEWEST_CACHED_TOKENS
    if not is_worth_it or not options.allow(_BREAKPOINT):
        return []
    stable = _text(request.system) | {"prompt_cache_breakpoint": {"mode": "explicit"}}
    tail = [_text(request.system_tail)] if request.system_tail else []
    return [{"role": "developer", "content": [stable, *tail]}]


def _key(request: ChatRequest) -> str:
    """Sends requests that start alike to the same cache."""
    return hashlib.sha256(request.system.encode(errors="replace")).hexdigest()[:32]


def _text(text: str) -> Json:
    return {"type": "input_text", "text": text}


def _text_format(request: ChatRequest, options: Options) -> Json | None:
    if not request.json_schema:
        return None
    named = schemas.for_openai(request.json_schema)
    named["strict"] = named["strict"] and options.allow(_STRICT)
    return {"format": {"type": "json_schema", **named}}


def _tool_choice(request: ChatRequest) -> Json | str | None:
    if request.must_call_a_tool:
        name = request.forced_tool
        return {"type": "function", "name": name} if name else "required"
    return "none" if request.forbids_tools else None


def _usage(figures: object) -> Usage:
    return Usage(
        count(figures, "input_tokens"),
        count(figures, "output_tokens"),
        cached_tokens=count(figures, "input_tokens_details", "cached_tokens"),
        cache_write_tokens=count(figures, "input_tokens_details", "cache_write_tokens"),
    )


def _tool(tool: Tool) -> Json:
    described = {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
    return {"type": "function", **described, "strict": False}


def _items(message: Message) -> list[Json]:
    if message.vendor_blocks:
        return list(message.vendor_blocks)
    if message.role == "tool":
        result = {"call_id": message.tool_call_id, "output": message.content}
        return [{"type": "function_call_output", **result}]
    calls = [
        {
            "type": "function_call",
            "call_id": call.id,
            "name": call.name,
            "arguments": json.dumps(call.arguments or {}),
        }
        for call in message.tool_calls
    ]
    content = _content(message)
    return [{"role": message.role, "content": content}, *calls] if content else calls


def _content(message: Message) -> list[Json] | str:
    images = [{"type": "input_image", "image_url": i.url, "detail": "auto"} for i in message.images]
    texts = [_text(message.content)] if message.content else []
    return [*texts, *images] if images else message.content


def _stop(response: Json) -> Stop:
    if response["status"] == "completed":
        return Stop.COMPLETE
    if response["status"] != "incomplete":
        raise ModelError("The model's server failed to finish the reply. Try again later.")
    reason = (response.get("incomplete_details") or {}).get("reason")
    return Stop.REFUSED if reason == "content_filter" else Stop.CUT_OFF
