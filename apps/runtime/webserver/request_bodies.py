"""Measures a body that states no length, and drains one that was left unread."""

import time
from collections.abc import Iterable
from contextlib import suppress
from tempfile import SpooledTemporaryFile
from typing import IO, Any, NoReturn
from wsgiref.types import InputStream, StartResponse, WSGIApplication, WSGIEnvironment

from gunicorn.http.errors import NoMoreData, ParseException

from apps.core.api.error_responses import as_app_error
from apps.core.api.parsers import LARGEST_JSON_BYTES, MEGABYTE, form_limit_bytes
from apps.core.api.temporary_files import require_temporary_room
from apps.core.errors import AppError, Invalid

_DRAIN_SECONDS = 30
_SILENT_SECONDS = 2
_PIECE_BYTES = 64 * 1024


def measuring_chunked_bodies(application: WSGIApplication) -> WSGIApplication:
    """Django takes a body with no stated length for an empty one, and some clients state none."""

    def measured(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if environ.get("CONTENT_LENGTH") or "HTTP_TRANSFER_ENCODING" not in environ:
            return application(environ, start_response)
        body = SpooledTemporaryFile(MEGABYTE)  # noqa: SIM115
        try:
            return application(environ | _taken_in(environ["wsgi.input"], body), start_response)
        finally:
            with suppress(OSError):  # On a full disk, closing fails as the writing did.
                body.close()

    return measured


def discard_refused_body(
    worker: object, request: Any, environ: dict[str, Any], response: Any
) -> None:
    """Many clients read only once they have sent everything, and would see a broken pipe.

    gunicorn calls this once the response is sent, so the refusal itself never waits.
    """
    if not environ or request.body.failed:
        return
    deadline = time.monotonic() + _DRAIN_SECONDS
    environ["gunicorn.socket"].allow(_SILENT_SECONDS)
    with suppress(AppError, OSError, ParseException):
        while request.body.read(_PIECE_BYTES) and time.monotonic() < deadline:
            pass


class _FailedBody:
    """Fails where the route reads it, so that the error comes in that route's own shape."""

    def __init__(self, error: AppError) -> None:
        self._error = error

    def read(self, size: int = -1) -> NoReturn:
        raise self._error

    readline = read


def _taken_in(source: InputStream, body: IO[bytes]) -> WSGIEnvironment:
    try:
        return {"wsgi.input": body, "CONTENT_LENGTH": str(_copy(source, body))}
    except (NoMoreData, ParseException, ConnectionError):
        error: AppError = Invalid("The request's chunks are malformed, or were cut short.")
    except (AppError, OSError) as failure:
        error = as_app_error(failure)
    return {"wsgi.input": _FailedBody(error), "CONTENT_LENGTH": "1"}


def _copy(source: InputStream, body: IO[bytes]) -> int:
    """Stops once the body is past every route's limit, so that the route refuses it."""
    enough = max(form_limit_bytes(), LARGEST_JSON_BYTES + 1)
    while body.tell() < enough and (piece := source.read(MEGABYTE)):
        if body.tell():  # The first piece stays in memory.
            require_temporary_room(len(piece))
        body.write(piece)
    length = body.tell()
    body.seek(0)
    return length
