"""Turns whatever an SDK raised into an error that names the cause and the setting to check."""

import math
from http import HTTPStatus
from typing import Any

from apps.core.text import clean
from apps.providers.remote.servers import Server
from apps.providers.types import ModelError, ModelRejected

_LONGEST_DETAIL = 240
_WORTH_RETRYING = {HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.CONFLICT}


def explain(error: Exception, model_id: str, server: Server) -> ModelError:
    if isinstance(error, ModelError):
        return error
    if (status := getattr(error, "status_code", 0)) >= HTTPStatus.MULTIPLE_CHOICES:
        return _explain_status(error, status, model_id, server)
    if is_a(error, "APIConnectionError", "TransportError"):
        message = f"The connection to {model_id} failed. Check that the server is running"
        return ModelError(f"{message}, and {server.url_setting}.", code="model_unreachable")
    if is_a(error, "APIError"):
        return ModelError(f"The server of {model_id} failed in the middle of its reply.")
    message = f"The reply of {model_id} could not be read. Check {server.url_setting}."
    return ModelError(message, code="model_unreadable")


def is_a(error: Exception, *class_names: str) -> bool:
    """The SDKs name their errors alike, which spares importing both to tell them apart."""
    return any(kind.__name__ in class_names for kind in type(error).__mro__)


def complaint(error: BaseException | None) -> str:
    """What a server said when it turned a request down. It may quote the request."""
    body: Any = getattr(error, "body", None)
    while isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
        body = inner
    return " ".join(clean(str(body or "")).split())


def _explain_status(error: Exception, status: int, model_id: str, server: Server) -> ModelError:
    if status in {HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN}:
        message, advice = (
            f"The server of {model_id} refused the key.",
            f"Check {server.key_setting}.",
        )
        return ModelRejected(message, code="model_unauthorized", advice=advice)
    if status == HTTPStatus.NOT_FOUND or status < HTTPStatus.BAD_REQUEST:
        message = f"{model_id} was not found. Check the model's name and {server.url_setting}."
        return ModelRejected(message, code="model_not_found")
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        message = f"{model_id} is over its rate limit or quota. Try again later."
        return ModelError(message, code="model_rate_limited", retry_after=_retry_after(error))
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR or status in _WORTH_RETRYING:
        message = f"The server of {model_id} failed (HTTP {status}). Try again later."
        return ModelError(message, retry_after=_retry_after(error))
    detail = complaint(error).replace(server.key, "[key]") if server.key else complaint(error)
    return ModelRejected(f"{model_id} refused the request: {detail[:_LONGEST_DETAIL] or status}")


def _retry_after(error: Any) -> int | None:
    try:
        return max(0, math.ceil(float(error.response.headers["retry-after"])))
    except (KeyError, ValueError, OverflowError):
        return None
