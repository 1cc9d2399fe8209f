"""The three vendors' wire formats. `events` yields (is a piece of text, event name, data)."""

import json
import uuid

from tests.support.model_script import Asked


def _id(prefix):
    return f"{prefix}_{uuid.uuid4().hex[:12]}"


def _halves(text):
    return text[: len(text) // 2], text[len(text) // 2 :]


def _event(kind, is_piece=False, **data):
    return is_piece, kind, {"type": kind, **data}


def _text_of(content):
    """A message's content, which is a string or a list of parts."""
    if isinstance(content, list):
        return "\n\n".join(part["text"] for part in content if "text" in part)
    return content or ""


def _parts(messages):
    lists = [m["content"] for m in messages if isinstance(m.get("content"), list)]
    return [part for parts in lists for part in parts]


class Messages:
    STOPS = {"complete": "end_turn", "cut_off": "max_tokens", "refused": "refusal"}

    def read(self, headers, body):
        asked = Asked("anthropic", headers, body, _text_of(body.get("system")))
        for message in body["messages"]:
            asked.messages += self._turns(message["role"], message["content"])
        asked.tools = [tool["name"] for tool in body.get("tools", [])]
        asked.json_schema = body.get("output_config", {}).get("format", {}).get("schema")
        asked.max_tokens = body["max_tokens"]
        sources = [part["source"] for part in _parts(body["messages"]) if "source" in part]
        asked.images = [
            source.get("url") or f"data:{source['media_type']};base64,{source['data']}"
            for source in sources
        ]
        return asked

    def _turns(self, role, content):
        if isinstance(content, str):
            return [(role, content)]
        results = [("tool", block["content"]) for block in content if "tool_use_id" in block]
        texts = [(role, block["text"]) for block in content if "text" in block]
        return results + texts or [(role, "")]

    def whole(self, asked, say):
        content = [{"type": "thinking", "thinking": say.thinking, "signature": "signed"}]
        content = content if say.thinking else []
        content += [{"type": "text", "text": say.text}] if say.text else []
        for name, arguments in say.tool_calls:
            content.append(
                {"type": "tool_use", "id": _id("toolu"), "name": name, "input": arguments}
            )
        usage = asked.usage(say, "input_tokens", "output_tokens")
        return {
            "id": _id("msg"),
            "type": "message",
            "role": "assistant",
            "model": asked.model,
            "content": content,
            "stop_reason": self.STOPS.get(say.reason, say.reason),
            "usage": usage if say.usage else {},
        }

    def events(self, asked, say):
        whole = self.whole(asked, say)
        usage = whole["usage"]
        opening = {"content": [], "stop_reason": None, "usage": {**usage, "output_tokens": 0}}
        yield _event("message_start", message=whole | opening)
        for index, block in enumerate(whole["content"]):
            empty, deltas = self._split(block, say)
            yield _event("content_block_start", index=index, content_block=block | empty)
            for delta in deltas:
                yield _event("content_block_delta", "text" in delta, index=index, delta=delta)
            yield _event("content_block_stop", index=index)
        written = {"output_tokens": usage.get("output_tokens")}
        yield _event("message_delta", delta={"stop_reason": whole["stop_reason"]}, usage=written)
        yield _event("message_stop")

    def _split(self, block, say):
        if block["type"] == "text":
            return {"text": ""}, [{"type": "text_delta", "text": piece} for piece in say.pieces]
        if block["type"] == "thinking":
            return {"thinking": "", "signature": ""}, [
                {"type": "thinking_delta", "thinking": block["thinking"]},
                {"type": "signature_delta", "signature": block["signature"]},
            ]
        text = block["input"] if isinstance(block["input"], str) else json.dumps(block["input"])
        deltas = [{"type": "input_json_delta", "partial_json": half} for half in _halves(text)]
        return {"input": {}}, deltas


class Responses:
    STOPS = {"cut_off": "max_output_tokens", "refused": "content_filter"}

    def read(self, headers, body):
        asked = Asked("openai", headers, body, body.get("instructions", ""))
        for item in body["input"]:
            if item.get("type") == "function_call_output":
                asked.messages.append(("tool", item["output"]))
            elif item.get("type") == "function_call":
                asked.messages.append(("assistant", ""))
            elif item.get("role") == "developer":
                asked.system += _text_of(item["content"])
            elif "role" in item:
                asked.messages.append((item["role"], _text_of(item["content"])))
        asked.images = [part["image_url"] for part in _parts(body["input"]) if "image_url" in part]
        asked.tools = [tool["name"] for tool in body.get("tools", [])]
        asked.json_schema = body.get("text", {}).get("format", {}).get("schema")
        asked.max_tokens = body["max_output_tokens"]
        return asked

    def whole(self, asked, say):
        is_complete = say.reason in {"complete", "tool_use"}
        reason = self.STOPS.get(say.reason, say.reason)
        usage = asked.usage(say, "input_tokens", "output_tokens")
        return {
            "id": _id("resp"),
            "object": "response",
            "model": asked.model,
            "status": "completed" if is_complete else "incomplete",
            "incomplete_details": None if is_complete else {"reason": reason},
            "output": list(self._output(say)),
            "usage": usage if say.usage else None,
        }

    def _output(self, say):
        if say.thinking:
            reasoning = {"summary": [], "encrypted_content": say.thinking}
            yield {"type": "reasoning", "id": _id("rs"), **reasoning}
        if say.text:
            content = [{"type": "output_text", "text": say.text, "annotations": []}]
            yield {"type": "message", "id": _id("msg"), "role": "assistant", "content": content}
        for name, arguments in say.calls:
            call = {"call_id": _id("call"), "name": name, "arguments": arguments}
            yield {"type": "function_call", "id": _id("fc"), **call}

    def events(self, asked, say):
        whole = self.whole(asked, say)
        yield _event("response.created", response=whole | {"status": "in_progress", "output": []})
        for piece in say.pieces:
            yield _event("response.output_text.delta", True, delta=piece)
        yield _event(f"response.{whole['status']}", response=whole)


class ChatCompletions:
    STOPS = {
        "complete": "stop",
        "tool_use": "tool_calls",
        "cut_off": "length",
        "refused": "content_filter",
    }

    def read(self, headers, body):
        asked = Asked("compatible", headers, body)
        turns = [(message["role"], _text_of(message["content"])) for message in body["messages"]]
        asked.images = [p["image_url"]["url"] for p in _parts(body["messages"]) if "image_url" in p]
        asked.system = "\n".join(text for role, text in turns if role == "system")
        asked.messages = [(role, text) for role, text in turns if role != "system"]
        asked.tools = [tool["function"]["name"] for tool in body.get("tools", [])]
        asked.json_schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
        asked.max_tokens = body.get("max_tokens") or body.get("max_completion_tokens")
        return asked

    def whole(self, asked, say):
        calls = [
            {"id": _id("call"), "type": "function", "function": {"name": name, "arguments": text}}
            for name, text in say.calls
        ]
        if calls and say.thinking:
            calls[0]["extra_content"] = {"google": {"thought_signature": say.thinking}}
        message = {"role": "assistant", "content": say.text or None, "tool_calls": calls or None}
        reason = self.STOPS.get(say.reason, say.reason)
        usage = asked.usage(say, "prompt_tokens", "completion_tokens")
        return {
            "id": _id("chatcmpl"),
            "object": "chat.completion",
            "model": asked.model,
            "choices": [{"index": 0, "message": message, "finish_reason": reason}],
            "usage": usage if say.usage else None,
        }

    def events(self, asked, say):
        whole = self.whole(asked, say)
        (choice,) = whole["choices"]
        frame = whole | {"object": "chat.completion.chunk", "usage": None}

        def chunk(reason=None, **delta):
            choices = [{"index": 0, "delta": delta, "finish_reason": reason}]
            return "content" in delta, "", frame | {"choices": choices}

        yield chunk(role="assistant")
        yield from (chunk(content=piece) for piece in say.pieces)
        for index, call in enumerate(choice["message"]["tool_calls"] or []):
            start, rest = _halves(call["function"]["arguments"])
            opening = {"index": index, "function": call["function"] | {"arguments": start}}
            yield chunk(tool_calls=[call | opening])
            yield chunk(tool_calls=[{"index": index, "function": {"arguments": rest}}])
        yield chunk(choice["finish_reason"])
        if say.usage and "stream_options" in asked.body:
            yield False, "", frame | {"choices": [], "usage": whole["usage"]}
        yield False, "", "[DONE]"


FORMATS = {
    "/v1/messages": Messages(),
    "/v1/responses": Responses(),
    "/v1/chat/completions": ChatCompletions(),
}
