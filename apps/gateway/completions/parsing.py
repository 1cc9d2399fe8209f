"""Reads a Chat Completions request. Unknown fields are ignored; unmet demands are refused."""

from dataclasses import dataclass, field, replace
from typing import Any

from django.conf import settings

from apps.chat.client_tools import ClientTools
from apps.chat.writing.room import Room
from apps.core.api.parsers import LARGEST_JSON_BYTES
from apps.core.errors import Invalid, TooLarge
from apps.core.text import clean_question
from apps.gateway.completions import client_prompts
from apps.gateway.completions.fields import Json, clean_body, optional, refuse_unsupported
from apps.gateway.completions.footer import footer
from apps.gateway.completions.messages import Dialogue, read_dialogue
from apps.gateway.completions.model_names import UTILITY, require_model
from apps.gateway.completions.tools import read_tools
from apps.providers.types import Image, Message

_UNSUPPORTED: dict[str, tuple[Any, ...]] = {
    "n": (1,),
    "functions": ([],),
    "logprobs": (False,),
    "modalities": (["text"],),
    "audio": (),
    "web_search_options": (),
}
_JSON_ONLY = "Reply with one JSON object and nothing else."
_MOST_TOKENS = 1_000_000
_MOST_STOPS = 16
_LONGEST_STOP = 1000


@dataclass(frozen=True)
class Completion:
    # A mode, or `utility`.
    model: str
    message: str
    transcript: list[Message]
    instructions: str
    json_schema: dict[str, Any] | None
    max_tokens: int | None
    stream: bool
    streams_usage: bool
    # The client's own name for the model, if it has one.
    alias: str = ""
    stop: tuple[str, ...] = ()
    tools: ClientTools = field(default_factory=ClientTools)
    images: tuple[Image, ...] = ()
    attachment: str = ""

    @property
    def is_utility(self) -> bool:
        return self.model == UTILITY

    @property
    def reported_model(self) -> str:
        return self.alias or self.model

    @property
    def room(self) -> Room:
        return Room(self.max_tokens, self.stop)

    def footer(self, answer: dict[str, Any]) -> str:
        return footer(answer, self.room) if self.json_schema is None else ""


def parse(body: Any) -> Completion:
    body = clean_body(body)
    refuse_unsupported(body, _UNSUPPORTED)
    dialogue = read_dialogue(body)
    _limit_text(dialogue)
    model = require_model(body.get("model"))
    schema = _json_schema(optional(body, "response_format", dict) or {})
    completion = Completion(
        model=model,
        alias="" if body["model"] == model else body["model"],
        message=dialogue.asked.content,
        transcript=dialogue.earlier,
        instructions="\n\n".join(dialogue.instructions),
        json_schema=schema,
        max_tokens=_max_tokens(body),
        stop=_stop(body.get("stop")),
        tools=read_tools(body, dialogue.steps, dialogue.earlier),
        images=tuple(dialogue.asked.images),
        stream=bool(optional(body, "stream", bool)),
        streams_usage=bool((optional(body, "stream_options", dict) or {}).get("include_usage")),
    )
    completion = completion if completion.is_utility else _as_question_or_chore(completion)
    return _asking_for_json(completion) if schema == {} else completion


def _as_question_or_chore(completion: Completion) -> Completion:
    if client_prompts.is_chore(completion.message):
        return replace(completion, model=UTILITY, alias="")
    in_system, instructions = client_prompts.unwrap_instructions(completion.instructions)
    in_message, message = client_prompts.unwrap(completion.message)
    clean_question(message, limit=settings.MAX_QUESTION_CHARS)
    earlier = (each.content for each in completion.transcript if each.role == "user")
    attached = [in_system, *map(client_prompts.file_list, earlier), in_message]
    return replace(
        completion,
        message=message,
        instructions=instructions,
        attachment="\n\n".join(filter(None, attached)),
        transcript=[_in_the_users_words(each) for each in completion.transcript],
    )


def _in_the_users_words(message: Message) -> Message:
    """As we stored it, by which its turn is found again."""
    if message.role != "user":
        return message
    return replace(message, content=client_prompts.unwrap(message.content)[1])


def _asking_for_json(completion: Completion) -> Completion:
    instructions = "\n\n".join(filter(None, [completion.instructions, _JSON_ONLY]))
    return replace(completion, instructions=instructions)


def _limit_text(dialogue: Dialogue) -> None:
    """Only images may use the gateway's larger body."""
    messages = [*dialogue.earlier, dialogue.asked, *dialogue.steps]
    texts = [*dialogue.instructions, *(message.content for message in messages)]
    if sum(map(len, texts)) > LARGEST_JSON_BYTES:
        limit = f"{LARGEST_JSON_BYTES:,} characters"
        raise TooLarge(f"The text of the messages is over the limit of {limit}.", field="messages")


def _json_schema(response_format: Json) -> Json | None:
    match response_format:
        case {"type": "json_schema", "json_schema": {"schema": dict(schema)}}:
            return schema
        case {"type": "json_object"}:
            return {}
        case _ if response_format.get("type", "text") == "text":
            return None
    message = "`response_format` must be text, json_object, or json_schema with a schema."
    raise Invalid(message, field="response_format")


def _max_tokens(body: Json) -> int | None:
    name = "max_tokens" if body.get("max_completion_tokens") is None else "max_completion_tokens"
    tokens: int | None = optional(body, name, int)
    if tokens is not None and not 0 < tokens <= _MOST_TOKENS:
        raise Invalid(f"`{name}` must be from 1 to {_MOST_TOKENS:,}.", field=name)
    return tokens


def _stop(given: Any) -> tuple[str, ...]:
    sequences = given if isinstance(given, list) else [] if given is None else [given]
    fit = (isinstance(each, str) and len(each) <= _LONGEST_STOP for each in sequences)
    if len(sequences) > _MOST_STOPS or not all(fit):
        each = f"each of at most {_LONGEST_STOP:,} characters"
        message = f"`stop` must be a string or up to {_MOST_STOPS} strings, {each}."
        raise Invalid(message, field="stop")
    return tuple(filter(None, sequences))
