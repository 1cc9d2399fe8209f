"""The last failure of each model, kept briefly in Redis so that every process can report it."""

from apps.core import redis
from apps.providers.types import ModelError, ModelRejected, ToolsUnsupported

_SECONDS_KEPT = 60


def record_failure(model_id: str, error: ModelError) -> None:
    # A refusal of one request says nothing of the next, and may quote its text.
    if error.code not in {ModelRejected.code, ToolsUnsupported.code}:
        key = _key(model_id)
        redis.attempt(lambda client: client.set(key, str(error), ex=_SECONDS_KEPT), otherwise=None)


def record_success(model_id: str) -> None:
    redis.attempt(lambda client: client.delete(_key(model_id)), otherwise=0)


def last_failure(model_id: str) -> str | None:
    message = redis.attempt(lambda client: client.get(_key(model_id)), otherwise=None)
    return message.decode() if isinstance(message, bytes) else None


def _key(model_id: str) -> str:
    return f"model-failure:{model_id}"
