"""Measures a body that states no length, and drains one that was refused."""

import time
from collections.abc import Iterable
from contextlib import suppress
from http import HTTPStatus
from tempfile import SpooledTemporaryFile
from typing import IO, Any
from wsgiref.types import InputStream, StartResponse, WSGIApplication, WSGIEnvironment

from gunicorn.http.errors import ParseException

from apps.core.api.parsers import LARGEST_JSON_BYTES, MEGABYTE, form_limit_bytes

_DRAIN_SECONDS = 30
_SILENT_SECONDS = 2
_PIECE_BYTES = 64 * 1024


def measuring_chunked_bodies(application: WSGIApplication) -> WSGIApplication:
    """Django takes a body with no stated length for an empty one, and some clients state none."""

    def measured(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if environ.get("CONTENT_LENGTH") or "HTTP_TRANSFER_ENCODING" not in environ:
            return application(environ, start_response)
        with SpooledTemporaryFile(MEGABYTE) as body:
            length = _copy(environ["wsgi.input"], body)
            whole = {**environ, "wsgi.input": body, "CONTENT_LENGTH": str(length)}
            return application(whole, start_response)

    return measured


def discard_refused_body(
    worker: object, request: object, environ: dict[str, Any], response: Any
) -> None:
    """Many clients read only once they have sent everything, and would see a broken pipe.

    gunicorn calls this once the response is sent, so the refusal itself never waits.
    """
    status = getattr(response, "status_code", None) or 0
    if status < HTTPStatus.BAD_REQUEST:
        return
    client, deadline = environ["gunicorn.socket"], time.monotonic() + _DRAIN_SECONDS
    with suppress(OSError, ParseException):
        client.settimeout(_SILENT_SECONDS)
        while time.monotonic() < deadline and environ["wsgi.input"].read(_PIECE_BYTES):
            pass


def _copy(source: InputStream, body: IO[bytes]) -> int:
    """Stops once the body is past every route's limit, so that the route refuses it."""
    enough = max(form_limit_bytes(), LARGEST_JSON_BYTES + 1)
    while body.tell() < enough and (piece := source.read(MEGABYTE)):
        body.write(piece)
    length = body.tell()
    body.seek(0)
    return length
