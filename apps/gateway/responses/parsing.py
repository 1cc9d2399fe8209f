"""Reads a Responses request as the Chat Completions request that asks the same."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from apps.core.errors import AppError, Invalid
from apps.gateway.completions import parsing
from apps.gateway.completions.fields import (
    Json,
    clean_body,
    objects,
    optional,
    refuse_unsupported,
)
from apps.gateway.responses import ids, stored

_UNSUPPORTED: dict[str, tuple[Any, ...]] = {
    "background": (False,),
    "conversation": (),
    "prompt": (),
    "top_logprobs": (0,),
}
_SAME_IN_BOTH = ("model", "stream", "parallel_tool_calls")
_FIELD_NAMES = {"messages": "input", "max_tokens": "max_output_tokens", "response_format": "text"}


@dataclass(frozen=True)
class ResponseRequest:
    body: Json
    completion: parsing.Completion
    chain: stored.Chain
    # Its own input, without the chain's.
    messages: list[Json]

    @property
    def referenced(self) -> list[UUID]:
        items = [] if isinstance(self.body.get("input"), str) else objects(self.body, "input")
        return [named[1] for item_id in _references(items) if (named := ids.read(item_id))]

    @property
    def is_stored(self) -> bool:
        is_wanted = self.body.get("store") is not False and not self.completion.is_utility
        return is_wanted and stored.is_worth_storing(self.messages)


def parse(body: Any, user_id: int) -> ResponseRequest:
    body = clean_body(body)
    refuse_unsupported(body, _UNSUPPORTED)
    optional(body, "store", bool)
    previous = optional(body, "previous_response_id", str)
    chain = stored.chain_ending_in(user_id, previous) if previous else stored.Chain()
    instructions, messages = optional(body, "instructions", str), _messages(body, user_id)
    system = [{"role": "system", "content": instructions}] if instructions else []
    translated = {
        **{name: body.get(name) for name in _SAME_IN_BOTH},
        "messages": [*system, *chain.messages, *messages],
        "tools": [_nested(tool, "function") for tool in objects(body, "tools")],
        "tool_choice": _nested(body.get("tool_choice"), "function"),
        "response_format": _nested(
            (optional(body, "text", dict) or {}).get("format"), "json_schema"
        ),
        "max_tokens": body.get("max_output_tokens"),
    }
    return ResponseRequest(body, parsing.parse(translated), chain, messages)


def rename_field(error: AppError) -> None:
    """Has an error about the translation name the field that the client sent."""
    if name := _FIELD_NAMES.get(error.field or ""):
        error.message, error.field = error.message.replace(f"`{error.field}`", f"`{name}`"), name


def _nested(given: Any, kind: str) -> Any:
    """Chat Completions has `{"type": kind, kind: {…}}` where this API has one flat object."""
    is_flat = isinstance(given, dict) and given.get("type") == kind
    return {"type": kind, kind: given} if is_flat else given


def _messages(body: Json, user_id: int) -> list[Json]:
    if isinstance(body.get("input"), str):
        return [{"role": "user", "content": body["input"]}]
    items = [item for item in objects(body, "input") if _type(item) != "reasoning"]
    references = iter(stored.referenced(user_id, _references(items)))
    return [_message(item, references) for item in items]


def _references(items: list[Json]) -> list[Any]:
    return [item.get("id") for item in items if _type(item) == "item_reference"]


def _type(item: Json) -> Any:
    return item.get("type") or ("message" if "role" in item else "item_reference")


def _message(item: Json, references: Iterator[Json]) -> Json:
    match _type(item):
        case "message":
            return {"role": item.get("role"), "content": _content(item.get("content"))}
        case "function_call":
            function = {name: item.get(name) for name in ("name", "arguments")}
            call = {"id": item.get("call_id"), "function": function}
            return {"role": "assistant", "tool_calls": [call]}
        case "function_call_output":
            result = _content(item.get("output"))
            return {"role": "tool", "tool_call_id": item.get("call_id"), "content": result}
        case "item_reference":
            return next(references)
    message = "An input item must be a message, a function call, its output, or a reference."
    raise Invalid(message, code="unsupported_value", field="input")


def _content(given: Any) -> Any:
    return [_part(part) for part in given] if isinstance(given, list) else given


def _part(given: Any) -> Any:
    match given:
        case {"type": "input_image"}:
            return {"type": "image_url", "image_url": given.get("image_url")}
        case {"type": "refusal"}:
            return {"type": "text", "text": given.get("refusal")}
    return given
