"""The pipeline's events in the shapes of the Responses API."""

import itertools
import time
from collections.abc import Iterator
from typing import Any
from uuid import UUID

from apps.chat.api.streaming import frame
from apps.chat.events import Delta, Event, Finished, Started
from apps.core.errors import AppError
from apps.gateway.completions.fields import Json
from apps.gateway.completions.rendering import error_body, our_fields
from apps.gateway.responses import ids
from apps.gateway.responses.parsing import ResponseRequest
from apps.providers.run import Run, Usage
from apps.providers.types import Stop

_INCOMPLETE_REASONS = {Stop.CUT_OFF: "max_output_tokens", Stop.REFUSED: "content_filter"}
# What a response repeats of its request, with the defaults.
_ECHOED: Json = {
    "instructions": None,
    "max_output_tokens": None,
    "metadata": {},
    "parallel_tool_calls": True,
    "previous_response_id": None,
    "text": {"format": {"type": "text"}},
    "tool_choice": "auto",
    "tools": [],
}


class Renderer:
    def __init__(self, request: ResponseRequest, run: Run) -> None:
        self._request, self._run = request, run
        self._created = int(time.time())
        self._turn_id = UUID(int=0)
        self._sequence = itertools.count()
        self._has_text = False

    def whole(self, answer: Json) -> Json:
        self._turn_id, metadata = UUID(answer["id"]), answer["metadata"]
        reason = _INCOMPLETE_REASONS.get(metadata["stop"])
        status = "incomplete" if reason else "completed"
        text = answer["answer"] + self._request.completion.footer(answer)
        calls = list(itertools.starmap(self._call, enumerate(metadata.get("tool_calls", ()))))
        said = [self._message(status, [_text_part(text)])] if text or not calls else []
        return self._response(
            status,
            output=[*said, *calls],
            incomplete_details=reason and {"reason": reason},
            usage=_usage(metadata["usage"], self._run.usage),
            depthaware=our_fields(answer),
        )

    def events(self, event: Event | AppError) -> Iterator[str]:
        if isinstance(event, AppError):
            yield from self._failure(event)
        elif isinstance(event, Started):
            self._turn_id = event.id
            yield self._event("response.created", response=self._response("in_progress"))
            yield self._event("response.in_progress", response=self._response("in_progress"))
        elif isinstance(event, Delta):
            yield from self._text(event.text)
        elif isinstance(event, Finished):
            yield from self._closing(event.answer)

    def _text(self, piece: str) -> Iterator[str]:
        if piece:
            yield from self._open_message()
            yield self._text_event("output_text.delta", delta=piece, logprobs=[])

    def _open_message(self) -> Iterator[str]:
        if not self._has_text:
            self._has_text = True
            item = self._message("in_progress", [])
            yield self._event("response.output_item.added", output_index=0, item=item)
            yield self._text_event("content_part.added", part=_text_part(""))

    def _closing(self, answer: Json) -> Iterator[str]:
        yield from self._text(self._request.completion.footer(answer))
        response = self.whole(answer)
        for index, item in enumerate(response["output"]):
            is_message = item["type"] == "message"
            yield from self._close_message(item) if is_message else self._call_events(index, item)
            yield self._event("response.output_item.done", output_index=index, item=item)
        yield self._event(f"response.{response['status']}", response=response)

    def _close_message(self, item: Json) -> Iterator[str]:
        (part,) = item["content"]
        yield from self._open_message()
        yield self._text_event("output_text.done", text=part["text"], logprobs=[])
        yield self._text_event("content_part.done", part=part)

    def _call_events(self, index: int, item: Json) -> Iterator[str]:
        opened = {**item, "status": "in_progress", "arguments": ""}
        place, arguments = {"item_id": item["id"], "output_index": index}, item["arguments"]
        yield self._event("response.output_item.added", output_index=index, item=opened)
        yield self._event("response.function_call_arguments.delta", **place, delta=arguments)
        whole = {"name": item["name"], "arguments": arguments}
        yield self._event("response.function_call_arguments.done", **place, **whole)

    def _failure(self, error: AppError) -> Iterator[str]:
        # The API's reference has the fields flat, and its SDKs look for them under `error`.
        said = {"code": error.code, "message": error.message}
        yield self._event("error", **said, param=error.field, **error_body(error))
        yield self._event("response.failed", response=self._response("failed", error=said))

    def _text_event(self, kind: str, **fields: Any) -> str:
        place = {"item_id": ids.of_message(self._turn_id), "output_index": 0, "content_index": 0}
        return self._event(f"response.{kind}", **place, **fields)

    def _event(self, kind: str, **fields: Any) -> str:
        return frame({"type": kind, "sequence_number": next(self._sequence), **fields}, kind)

    def _response(self, status: str, **fields: Any) -> Json:
        body = self._request.body
        return {
            "id": ids.of_response(self._turn_id),
            "object": "response",
            "created_at": self._created,
            "model": self._request.completion.reported_model,
            "status": status,
            "store": self._request.is_stored,
            **{name: _ECHOED[name] if body.get(name) is None else body[name] for name in _ECHOED},
            **{"output": [], "error": None, "incomplete_details": None, "usage": None},
            **fields,
        }

    def _message(self, status: str, content: list[Json]) -> Json:
        named = {"type": "message", "id": ids.of_message(self._turn_id), "role": "assistant"}
        return {**named, "status": status, "content": content}

    def _call(self, position: int, call: Json) -> Json:
        return {
            "type": "function_call",
            "id": ids.of_call(self._turn_id, position),
            "status": "completed",
            "call_id": call["id"],
            "name": call["name"],
            "arguments": call["arguments"],
        }


def _text_part(text: str) -> Json:
    return {"type": "output_text", "text": text, "annotations": [], "logprobs": []}


def _usage(usage: Json, spent: Usage) -> Json:
    return {
        "input_tokens": usage["input_tokens"],
        "input_tokens_details": {
            "cached_tokens": spent.cached_tokens,
            "cache_write_tokens": spent.cache_write_tokens,
        },
        "output_tokens": usage["output_tokens"],
        # The SDKs require it, and a run does not count thinking apart.
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": usage["input_tokens"] + usage["output_tokens"],
    }
