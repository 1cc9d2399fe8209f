"""Reads a request's messages: the instructions, the history, the question and its tool calls."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from apps.core.errors import Invalid
from apps.core.nesting import load_json
from apps.gateway.completions.fields import Json, objects, optional
from apps.gateway.completions.footer import without_footer
from apps.providers.structured import json_object, unfenced
from apps.providers.types import Image, Message, ToolCall

_IMAGE_URL = re.compile(r"https://\S+|data:image/[\w.+-]+;base64,[A-Za-z0-9+/=]+")
# A turn needs words, for the history and for servers that refuse an empty text.
_ONLY_AN_IMAGE = "(See the attached image.)"


@dataclass(frozen=True)
class Dialogue:
    instructions: list[str]
    earlier: list[Message]
    asked: Message
    # The tool calls and results since.
    steps: list[Message]


def read_dialogue(body: Json) -> Dialogue:
    instructions: list[str] = []
    spoken: list[Message] = []
    for item in objects(body, "messages"):
        if item.get("role") in ("system", "developer"):
            instructions.append(_text(item.get("content")))
        else:
            _append(spoken, _message(item))
    at = max((at for at, message in enumerate(spoken) if message.role == "user"), default=None)
    if at is None or spoken[-1].role == "assistant" or not spoken[at].content:
        raise _invalid("The last message must be the user's and not empty, or a tool's result.")
    steps = spoken[at + 1 :]
    if _with_answered_calls(steps) != steps:
        raise _invalid("Each tool call must be followed by its result.")
    return Dialogue(instructions, _with_answered_calls(spoken[:at]), spoken[at], steps)


def _message(item: Json) -> Message:
    content = item.get("content")
    match item.get("role"):
        case "user":
            images = tuple(_image(part) for part in _parts(content) if _is_image(part))
            text = _text([part for part in _parts(content) if not _is_image(part)]).strip()
            return Message("user", text or (_ONLY_AN_IMAGE if images else ""), images=images)
        case "assistant":
            calls = tuple(map(_call, objects(item, "tool_calls", within="messages")))
            return Message("assistant", without_footer(_text(content)), calls)
        case "tool":
            return Message("tool", _text(content), tool_call_id=_name(item, "tool_call_id"))
    message = "A message's role must be system, developer, user, assistant or tool."
    raise _invalid(message, code="unsupported_value")


def _append(spoken: list[Message], message: Message) -> None:
    """Some clients send a reply's text and each of its calls as messages of their own."""
    last = spoken[-1] if spoken else None
    if last and last.role == message.role == "assistant" and message.tool_calls:
        calls = (*last.tool_calls, *message.tool_calls)
        spoken[-1] = Message("assistant", last.content + message.content, calls)
    else:
        spoken.append(message)


def _with_answered_calls(messages: Sequence[Message]) -> list[Message]:
    """Vendors refuse a call with no result, which a turn that its user stopped leaves behind."""
    kept: list[Message] = []
    results: set[str] = set()
    for message in reversed(messages):
        if message.role == "tool":
            results.add(message.tool_call_id)
        else:
            calls = tuple(call for call in message.tool_calls if call.id in results)
            _require_none(results - {call.id for call in calls})
            message, results = replace(message, tool_calls=calls), set()
        kept.append(message)
    _require_none(results)
    return kept[::-1]


def _require_none(stray_results: set[str]) -> None:
    if stray_results:
        raise _invalid("A tool's result must follow the assistant's message with its call.")


def _call(given: Json) -> ToolCall:
    function = optional(given, "function", dict, within="messages") or {}
    return ToolCall(_name(given, "id"), _name(function, "name"), _arguments(function))


def _arguments(function: Json) -> Json | None:
    """None if they are not an object: a model may have written anything."""
    written = function.get("arguments") or {}
    if isinstance(written, str):
        with suppress(ValueError):
            subject = "The JSON of a tool call's arguments"
            load_json(unfenced(written), subject=subject, field="messages", strict=False)
    return json_object(written)


def _name(given: Json, field: str) -> str:
    if name := optional(given, field, str, within="messages"):
        return str(name)
    raise _invalid(f"A tool call or its result lacks `{field}`.")


def _parts(content: Any) -> list[Any]:
    if content is None or isinstance(content, str):
        return [{"text": content or ""}]
    return content if isinstance(content, list) else [None]


def _text(content: Any) -> str:
    parts = _parts(content)
    if not all(isinstance(part, dict) and isinstance(part.get("text"), str) for part in parts):
        message = "Content must be text or, from the user, images. Upload files to the vault."
        raise _invalid(message, code="unsupported_value")
    return "\n".join(part["text"] for part in parts)


def _is_image(part: Any) -> bool:
    return isinstance(part, dict) and part.get("type") == "image_url"


def _image(part: Json) -> Image:
    given = part.get("image_url")
    url = given.get("url") if isinstance(given, dict) else given
    if isinstance(url, str) and _IMAGE_URL.fullmatch(url):
        return Image(url)
    raise _invalid("An image needs an https: URL, or a data: URL with an image in base64.")


def _invalid(message: str, code: str | None = None) -> Invalid:
    return Invalid(message, code=code, field="messages")
