"""Reads a Chat Completions request. Unknown fields are ignored; unmet demands are refused."""

from dataclasses import dataclass
from typing import Any

from django.conf import settings

from apps.core.errors import Invalid, NotFound
from apps.core.modes import Mode
from apps.core.text import clean, clean_question
from apps.gateway.completions.footer import without_footer
from apps.providers.types import Message

UTILITY = "utility"
MODELS = [*Mode.values, UTILITY]

# How Open WebUI and LibreChat open the requests for titles and tags that users never see.
_HIDDEN_REQUESTS = (
    "### Task:",
    "Analyze this conversation and provide:",
    "Provide a concise, 5-word-or-less title",
)
# Each with the values that ask for nothing.
_UNSUPPORTED: dict[str, tuple[Any, ...]] = {
    "n": (1,),
    "tools": ([],),
    "functions": ([],),
    "stop": ([], ""),
    "logprobs": (False,),
    "modalities": (["text"],),
    "audio": (),
    "web_search_options": (),
}
_JSON_ONLY = "Reply with one JSON object and nothing else."
_MOST_TOKENS = 1_000_000


@dataclass(frozen=True)
class Completion:
    model: str
    message: str
    transcript: list[Message]
    instructions: str
    json_schema: dict[str, Any] | None
    max_tokens: int | None
    stream: bool
    streams_usage: bool

    @property
    def is_utility(self) -> bool:
        return self.model == UTILITY or self.message.startswith(_HIDDEN_REQUESTS)


def parse(body: Any) -> Completion:
    if not isinstance(body, dict):
        raise Invalid("The body must be a JSON object.")
    _refuse_unsupported(body)
    instructions, spoken = _messages(body.get("messages"))
    schema = _json_schema(_optional(body, "response_format", dict) or {})
    completion = Completion(
        model=require_model(body.get("model")),
        message=spoken[-1].content.strip(),
        transcript=spoken[:-1],
        instructions="\n\n".join(instructions + [_JSON_ONLY] * (schema == {})),
        json_schema=schema,
        max_tokens=_max_tokens(body),
        stream=bool(_optional(body, "stream", bool)),
        streams_usage=bool((_optional(body, "stream_options", dict) or {}).get("include_usage")),
    )
    if not completion.is_utility:
        clean_question(completion.message, limit=settings.MAX_QUESTION_CHARS)
    return completion


def require_model(name: Any) -> str:
    message = f"The model must be one of: {', '.join(MODELS)}."
    if not isinstance(name, str):
        raise Invalid(message, field="model")
    if name not in MODELS:
        raise NotFound(message, code="model_not_found", field="model")
    return name


def _refuse_unsupported(body: dict[str, Any]) -> None:
    for name, harmless in _UNSUPPORTED.items():
        is_switched_off = name == "tools" and body.get("tool_choice") == "none"
        if body.get(name) not in (None, *harmless) and not is_switched_off:
            raise Invalid(f"`{name}` is not supported.", code="unsupported_parameter", field=name)


def _messages(given: Any) -> tuple[list[str], list[Message]]:
    if not isinstance(given, list) or not all(isinstance(item, dict) for item in given):
        raise Invalid("`messages` must be a list of objects.", field="messages")
    instructions, spoken = [], []
    for item in given:
        role, text = item.get("role"), _text(item.get("content"))
        if role in ("system", "developer"):
            instructions.append(text)
        elif role in ("user", "assistant"):
            spoken.append(Message(role, without_footer(text) if role == "assistant" else text))
        else:
            message = "A message's role must be system, developer, user or assistant."
            raise Invalid(message, code="unsupported_value", field="messages")
    if not spoken or spoken[-1].role != "user" or not spoken[-1].content.strip():
        raise Invalid("The last message must be the user's, and not empty.", field="messages")
    return instructions, spoken


def _text(content: Any) -> str:
    if content is None or isinstance(content, str):
        return clean(content or "")
    parts = content if isinstance(content, list) else [None]
    if not all(isinstance(part, dict) and isinstance(part.get("text"), str) for part in parts):
        message = "Only text content is supported. Upload files and images to the vault."
        raise Invalid(message, code="unsupported_value", field="messages")
    return clean("\n".join(part["text"] for part in content))


def _json_schema(response_format: dict[str, Any]) -> dict[str, Any] | None:
    match response_format:
        case {"type": "json_schema", "json_schema": {"schema": dict(schema)}}:
            return schema
        case {"type": "json_object"}:
            return {}
        case _ if response_format.get("type", "text") == "text":
            return None
    message = "`response_format` must be text, json_object, or json_schema with a schema."
    raise Invalid(message, field="response_format")


def _max_tokens(body: dict[str, Any]) -> int | None:
    name = "max_tokens" if body.get("max_completion_tokens") is None else "max_completion_tokens"
    tokens: int | None = _optional(body, name, int)
    if tokens is not None and not 0 < tokens <= _MOST_TOKENS:
        raise Invalid(f"`{name}` must be from 1 to {_MOST_TOKENS:,}.", field=name)
    return tokens


def _optional(body: dict[str, Any], name: str, kind: type) -> Any:
    value = body.get(name)
    if value is not None and type(value) is not kind:
        expected = {bool: "true or false", int: "a whole number", dict: "an object"}[kind]
        raise Invalid(f"`{name}` must be {expected}.", field=name)
    return value
