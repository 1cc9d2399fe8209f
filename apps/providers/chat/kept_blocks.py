"""Carries a model's thinking through a client's tool loop.

A client hands back a call's id, name and arguments, but not the signed blocks that came with it.
They wait in Redis, encrypted under a key that only the same question and call give again.
"""

import base64
import hashlib
import json
from dataclasses import replace

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac

from apps.core import redis
from apps.providers.chat.options import Option
from apps.providers.types import ChatRequest, Message

# Blocks may be bound to the prompt that they followed, which can change between two requests.
OPTION = Option(
    "kept blocks",
    "^(?!.*missing).*signature|bound to|encrypted|cannot be modified|required .*item",
    is_lasting=False,
)

_SECONDS_KEPT = 3600


def keep(model_id: str, request: ChatRequest, message: Message) -> None:
    if message.tool_calls and message.vendor_blocks and not request.is_internal:
        name, lock = _place(model_id, request, message)
        sealed = lock.encrypt(json.dumps(message.vendor_blocks).encode())
        redis.attempt(lambda client: client.set(name, sealed, ex=_SECONDS_KEPT), otherwise=None)


def restored(model_id: str, request: ChatRequest) -> ChatRequest:
    """The request with the blocks of its last question's calls. Vendors need no earlier ones."""
    start = _last_question(request) + 1
    loop = [_with_blocks(model_id, request, message) for message in request.messages[start:]]
    is_changed = loop != list(request.messages[start:])
    return replace(request, messages=[*request.messages[:start], *loop]) if is_changed else request


def _with_blocks(model_id: str, request: ChatRequest, message: Message) -> Message:
    if request.is_internal or message.vendor_blocks or not message.tool_calls:
        return message
    name, lock = _place(model_id, request, message)
    sealed = redis.attempt(lambda client: client.get(name), otherwise=None)
    if not isinstance(sealed, bytes):
        return message
    try:
        return replace(message, vendor_blocks=json.loads(lock.decrypt(sealed)))
    except InvalidToken:
        return message


def _last_question(request: ChatRequest) -> int:
    places = (place for place, message in enumerate(request.messages) if message.role == "user")
    return max(places, default=-1)


def _place(model_id: str, request: ChatRequest, message: Message) -> tuple[str, Fernet]:
    # Some servers number their calls from zero, so an id alone would mix users up.
    question = request.messages[_last_question(request)].content if request.messages else ""
    calls = [[call.id, call.name, call.arguments or {}] for call in message.tool_calls]
    known = json.dumps([model_id, question, calls], sort_keys=True)
    key = salted_hmac(__name__, known, algorithm="sha256").digest()
    return f"tool-blocks:{hashlib.sha256(key).hexdigest()}", Fernet(base64.urlsafe_b64encode(key))
