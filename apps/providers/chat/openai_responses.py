import json
from collections.abc import Generator, Iterable
from typing import Any

from apps.providers.chat.dialect import Dialect, Json, make_reply, reply_tokens, usage_of
from apps.providers.structured import json_object
from apps.providers.types import ChatRequest, Message, ModelError, Reply, Stop, Tool, ToolCall

_TEXT_EVENTS = {"response.output_text.delta", "response.refusal.delta"}
_LAST_EVENTS = {"response.completed", "response.incomplete", "response.failed"}


class OpenAIResponses(Dialect):
    def endpoint(self, client: Any) -> Any:
        return client.responses

    def body(self, request: ChatRequest, *, stream: bool) -> Json:
        schema = request.json_schema
        body = {
            "instructions": request.whole_system,
            "input": [item for message in request.messages for item in _items(message)],
            "max_output_tokens": reply_tokens(request),
            "tools": [_tool(tool) for tool in request.tools],
            # Nothing is stored there, so a tool loop has to carry the reasoning itself.
            "include": ["reasoning.encrypted_content"] if request.tools else None,
            "text": schema and {"format": {"type": "json_schema", **named_schema(schema)}},
            "stream": stream,
        }
        return {"store": False} | {name: value for name, value in body.items() if value}

    def gather(self, events: Iterable[Json]) -> Generator[str, None, Json | None]:
        response = None
        for event in events:
            if event["type"] in _TEXT_EVENTS:
                yield event["delta"]
            elif event["type"] in _LAST_EVENTS:
                response = event["response"]
        return response

    def read(self, response: Json) -> Reply:
        items = response.get("output") or []
        parts = [part for item in items if item["type"] == "message" for part in item["content"]]
        text = "".join(part.get("text") or part.get("refusal") or "" for part in parts)
        calls = [
            ToolCall(item["call_id"], item["name"], json_object(item["arguments"] or "{}"))
            for item in items
            if item["type"] == "function_call"
        ]
        stop = Stop.REFUSED if any(part.get("refusal") for part in parts) else _stop(response)
        usage = usage_of(response, ["input_tokens"], "output_tokens")
        return make_reply(text, stop, calls, usage, items if calls else ())


def named_schema(schema: Json) -> Json:
    return {"name": "reply", "schema": schema, "strict": _is_closed(schema)}


def _is_closed(node: object) -> bool:
    """Strict mode takes only schemas whose objects require every property and allow no other."""
    if isinstance(node, list):
        return all(_is_closed(item) for item in node)
    if not isinstance(node, dict):
        return True
    is_open = node.get("type") == "object" and (
        node.get("additionalProperties") is not False
        or set(node.get("required", ())) != set(node.get("properties", ()))
    )
    return not is_open and _is_closed(list(node.values()))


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
    return (
        [{"role": message.role, "content": message.content}, *calls] if message.content else calls
    )


def _stop(response: Json) -> Stop:
    if response["status"] == "completed":
        return Stop.COMPLETE
    if response["status"] != "incomplete":
        raise ModelError("The model's server failed to finish the reply. Try again later.")
    reason = (response.get("incomplete_details") or {}).get("reason")
    return Stop.REFUSED if reason == "content_filter" else Stop.CUT_OFF
