"""Lets a refusal reach a client that is still sending.

Many clients read only once they have sent everything. If the server closed the connection on
their unread body, they would see a broken pipe in place of the error that names the limit.
"""

import time
from contextlib import suppress
from http import HTTPStatus
from typing import Any

from gunicorn.http.errors import ParseException

_TOTAL_SECONDS = 30
_SILENT_SECONDS = 2
_PIECE_BYTES = 64 * 1024


def discard_refused_body(
    worker: object, request: object, environ: dict[str, Any], response: Any
) -> None:
    """gunicorn calls this once the response is sent, so the refusal itself never waits."""
    status = getattr(response, "status_code", None) or 0
    if status < HTTPStatus.BAD_REQUEST:
        return
    client, deadline = environ["gunicorn.socket"], time.monotonic() + _TOTAL_SECONDS
    with suppress(OSError, ParseException):
        client.settimeout(_SILENT_SECONDS)
        while time.monotonic() < deadline and environ["wsgi.input"].read(_PIECE_BYTES):
            pass
