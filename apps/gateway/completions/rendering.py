"""The pipeline's events in the shapes of the Chat Completions API."""

import time
from collections.abc import Iterator
from typing import Any

from apps.chat.api.streaming import frame
from apps.chat.events import Delta, Event, Progress, Started
from apps.core.errors import AppError
from apps.gateway.completions.parsing import Completion
from apps.providers.types import Stop

_FINISH_REASONS = {
    Stop.CUT_OFF: "length",
    Stop.REFUSED: "content_filter",
    Stop.TOOL_USE: "tool_calls",
}
_ERROR_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}


def error_body(error: AppError) -> dict[str, Any]:
    fallback = "server_error" if error.status >= 500 else "invalid_request_error"
    kind = _ERROR_TYPES.get(error.status, fallback)
    return {
        "error": {"message": error.message, "type": kind, "param": error.field, "code": error.code}
    }


class Renderer:
    def __init__(self, completion: Completion) -> None:
        self._completion = completion
        self._created = int(time.time())
        self._answer_id = ""

    def whole(self, answer: dict[str, Any]) -> dict[str, Any]:
        self._answer_id = answer["id"]
        text = answer["answer"] + self._completion.footer(answer)
        message = {"role": "assistant", "content": text}
        if calls := tool_calls(answer["metadata"]):
            message |= {"content": text or None, "tool_calls": calls}
        choice = {"index": 0, "message": message, "finish_reason": _finish_reason(answer)}
        extras = {"usage": _usage(answer), "depthaware": our_fields(answer)}
        return {**self._envelope("chat.completion"), "choices": [choice], **extras}

    def chunks(self, event: Event | AppError) -> Iterator[str]:
        if isinstance(event, AppError):
            yield frame(error_body(event))
        elif isinstance(event, Started):
            self._answer_id = str(event.id)
            yield self._chunk({"role": "assistant", "content": ""})
        elif isinstance(event, Progress):
            yield self._chunk({}, depthaware={"progress": vars(event)})
        elif isinstance(event, Delta):
            yield self._chunk({"content": event.text})
        else:
            yield from self._closing_chunks(event.answer)

    def _closing_chunks(self, answer: dict[str, Any]) -> Iterator[str]:
        if text := self._completion.footer(answer):
            yield self._chunk({"content": text})
        for index, call in enumerate(tool_calls(answer["metadata"])):
            yield self._chunk({"tool_calls": [{"index": index, **call}]})
        yield self._chunk({}, _finish_reason(answer), depthaware=our_fields(answer))
        if self._completion.streams_usage:
            yield self._chunk({}, choices=[], usage=_usage(answer))
        yield "data: [DONE]\n\n"

    def _chunk(self, delta: dict[str, Any], finish_reason: str | None = None, **more: Any) -> str:
        choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
        return frame({**self._envelope("chat.completion.chunk"), "choices": [choice], **more})

    def _envelope(self, kind: str) -> dict[str, Any]:
        return {
            "id": f"chatcmpl-{self._answer_id}",
            "object": kind,
            "created": self._created,
            "model": self._completion.reported_model,
        }


def tool_calls(metadata: dict[str, Any]) -> list[dict[str, Any]]:
    return [
        {
            "id": call["id"],
            "type": "function",
            "function": {"name": call["name"], "arguments": call["arguments"]},
        }
        for call in metadata.get("tool_calls", ())
    ]


def _finish_reason(answer: dict[str, Any]) -> str:
    return _FINISH_REASONS.get(answer["metadata"]["stop"], "stop")


def _usage(answer: dict[str, Any]) -> dict[str, int]:
    usage = answer["metadata"]["usage"]
    prompt, completion = usage["input_tokens"], usage["output_tokens"]
    return {
        "prompt_tokens": prompt,
        "completion_tokens": completion,
        "total_tokens": prompt + completion,
    }


def our_fields(answer: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in answer.items() if name != "answer"}
