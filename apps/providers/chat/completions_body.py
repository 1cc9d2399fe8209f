"""A Chat Completions request, with a plainer form of each part that some server refuses."""

import json
from dataclasses import asdict, replace

from apps.providers.chat import effort, in_words, schemas
from apps.providers.chat.dialect import Json, present, reply_tokens
from apps.providers.chat.options import Option, Options
from apps.providers.types import ChatRequest, Message

_TOO_LARGE = "max_(completion_)?tokens|context length"
_UNKNOWN = "unsupported|not supported|unrecognized|unknown|not permitted|deprecated"

_UNSIGNED_CALLS = Option("unsigned calls", "missing.*thought.signature")
_TOOL_CHOICE = Option("tool_choice", "tool.choice")
_STREAM_OPTIONS = Option("stream_options", "stream_options|include_usage")
_SCHEMA = Option("response_format", "response.format|json.schema|grammar|structured output")
# A server that enforces schemas may still refuse this one, in any words.
_THIS_SCHEMA = Option("this schema", "invalid schema", is_lasting=False, is_refused_obscurely=True)
_STREAM = Option("stream", r"\bstream(ing)?\b")
_OLD_NAME = Option(
    "max_tokens",
    f"({_UNKNOWN}).*max_tokens|max_tokens.*({_UNKNOWN}|instead)|use .?max_completion_tokens",
)
# The limit may not fit beside this prompt in a small context.
_ROOM_TO_THINK = Option("room for thinking", _TOO_LARGE, is_lasting=False)
_LIMIT = Option("limit", _TOO_LARGE, is_lasting=False)

# What Gemini documents for a call whose signature is lost, or that another model made.
_NO_SIGNATURE = {"google": {"thought_signature": "skip_thought_signature_validator"}}


def build(request: ChatRequest, options: Options, *, stream: bool, thinks: bool) -> Json:
    # Many servers take `response_format` and `tool_choice`, and ignore them.
    request = in_words.with_tool_choice(in_words.with_schema(request))
    request = replace(request, tools=()) if request.forbids_tools else request
    system = [{"role": "system", "content": request.whole_system}] if request.whole_system else []
    levels = effort.levels(request, is_refused_obscurely=True)
    body = {
        "messages": system + [_message(message, options) for message in request.messages],
        "tools": [{"type": "function", "function": asdict(tool)} for tool in request.tools],
        "tool_choice": _tool_choice(request, options),
        "response_format": _response_format(request, options),
        **_limit(request, options, thinks=thinks),
        "reasoning_effort": options.first(levels),
    }
    return present(body) | _streaming(options, stream=stream)


def _tool_choice(request: ChatRequest, options: Options) -> Json | str | None:
    if not request.must_call_a_tool or not options.allow(_TOOL_CHOICE):
        return None
    name = request.forced_tool
    return {"type": "function", "function": {"name": name}} if name else "required"


def _response_format(request: ChatRequest, options: Options) -> Json | None:
    if request.json_schema and options.allow(_THIS_SCHEMA) and options.allow(_SCHEMA):
        return {"type": "json_schema", "json_schema": schemas.for_openai(request.json_schema)}
    return None


def _limit(request: ChatRequest, options: Options, *, thinks: bool) -> Json:
    name = "max_tokens" if options.allow(_OLD_NAME) else "max_completion_tokens"
    tokens = reply_tokens(request, thinks=thinks and options.allow(_ROOM_TO_THINK))
    return {name: tokens} if options.allow(_LIMIT) else {}


def _streaming(options: Options, *, stream: bool) -> Json:
    if not stream or not options.allow(_STREAM):
        return {"stream": False}
    usage = {"stream_options": {"include_usage": True}} if options.allow(_STREAM_OPTIONS) else {}
    return {"stream": True, **usage}


def _message(message: Message, options: Options) -> Json:
    images = [{"type": "image_url", "image_url": {"url": image.url}} for image in message.images]
    texts = [{"type": "text", "text": message.content}] if message.content else []
    extras = {"tool_calls": _calls(message, options), "tool_call_id": message.tool_call_id}
    content = [*texts, *images] if images else message.content
    return {"role": message.role, "content": content, **present(extras)}


def _calls(message: Message, options: Options) -> list[Json]:
    signed = {block["id"]: block["extra_content"] for block in message.vendor_blocks}
    if message.tool_calls and not signed and not options.allow(_UNSIGNED_CALLS):
        # Of calls made together, only the first is signed.
        signed = {message.tool_calls[0].id: _NO_SIGNATURE}
    return [
        {
            "id": call.id,
            "type": "function",
            "function": {"name": call.name, "arguments": json.dumps(call.arguments or {})},
            **present({"extra_content": signed.get(call.id)}),
        }
        for call in message.tool_calls
    ]
