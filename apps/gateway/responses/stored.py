"""Earlier responses, which a request may name in place of sending them again."""

import json
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db import IntegrityError

from apps.chat.conversations.history import WITHHELD
from apps.chat.conversations.library_sources import bring_up_to_date
from apps.chat.events import Finished, Steps
from apps.chat.models import Turn
from apps.core.errors import NotFound
from apps.gateway.completions.fields import Json
from apps.gateway.completions.rendering import tool_calls
from apps.gateway.models import StoredResponse
from apps.gateway.responses import ids


@dataclass(frozen=True)
class Chain:
    """The responses that a request continues, and all that was said in them."""

    turn_ids: Sequence[UUID] = ()
    messages: Sequence[Json] = ()


def chain_ending_in(user_id: int, response_id: str) -> Chain:
    own = StoredResponse.objects.filter(turn__user_id=user_id)
    named = ids.read(response_id)
    last = own.filter(pk=named[1]).values_list("earlier", "pk").first() if named else None
    turn_ids = [*last[0], last[1]] if last else []
    rows = own.select_related("turn").defer("turn__trace").in_bulk(turn_ids)
    if not turn_ids or len(rows) < len(turn_ids):
        message = (
            "There is no stored response with that id. One is stored unless it has `store: false`, "
            "the model `utility`, or assistant messages in its `input`."
        )
        raise NotFound(message, code="previous_response_not_found", field="previous_response_id")
    bring_up_to_date(user_id, (row.turn for row in rows.values()))
    said = ([*json.loads(rows[pk].messages), _reply(rows[pk].turn)] for pk in turn_ids)
    return Chain(turn_ids, [message for messages in said for message in messages])


def referenced(user_id: int, item_ids: Sequence[Any]) -> list[Json]:
    """The assistant's message or call that each id names."""
    named = [ids.read(item_id) for item_id in item_ids]
    own = Turn.objects.filter(user_id=user_id, status=Turn.Status.ANSWERED)
    turns = own.defer("trace").in_bulk([each[1] for each in named if each])
    bring_up_to_date(user_id, turns.values())
    return [_item(each, turns) for each in named]


def storing(events: Steps[None], chain: Chain, messages: Sequence[Json]) -> Steps[None]:
    """Stores the response before its client hears that it is complete."""
    with closing(events):
        for event in events:
            if isinstance(event, Finished):
                _store(event.answer["id"], chain, messages)
            yield event


def is_worth_storing(messages: Sequence[Json]) -> bool:
    """A client that sends our answers back keeps its own history.

    A copy of those answers would also outlive the erasure of a document that they quote.
    """
    return not any(each.get("role") == "assistant" and each.get("content") for each in messages)


def export(*, user_id: int, **_: Any) -> dict[str, Any]:
    own = StoredResponse.objects.filter(turn__user_id=user_id).order_by("turn__created_at")
    return {"responses": [{"answer_id": row.pk, "input": json.loads(row.messages)} for row in own]}


def _store(turn_id: str, chain: Chain, messages: Sequence[Json]) -> None:
    row = StoredResponse(turn_id=turn_id, earlier=chain.turn_ids, messages=json.dumps(messages))
    # A replay is stored already, and a conversation that was deleted meanwhile stays deleted.
    with suppress(IntegrityError):
        row.save(force_insert=True)


def _reply(turn: Turn) -> Json:
    """Nothing that was made from an outdated source goes back into a prompt."""
    calls = tool_calls(turn.metadata)
    if not turn.is_stale:
        return {"role": "assistant", "content": turn.answer, "tool_calls": calls}
    emptied = [{**call, "function": {**call["function"], "arguments": "{}"}} for call in calls]
    return {"role": "assistant", "content": turn.answer and WITHHELD, "tool_calls": emptied}


def _item(named: tuple[str, UUID, int] | None, turns: dict[UUID, Turn]) -> Json:
    if named and (turn := turns.get(named[1])):
        prefix, _, position = named
        if prefix == "msg":
            return {"role": "assistant", "content": _reply(turn)["content"]}
        if prefix == "fc" and (calls := _reply(turn)["tool_calls"][position : position + 1]):
            return {"role": "assistant", "tool_calls": calls}
    message = "An `item_reference` names no stored item. Send the item itself, or `store: false`."
    raise NotFound(message, field="input")
