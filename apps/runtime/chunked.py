"""Django takes a body with no stated length for an empty one, and some clients state none."""

from collections.abc import Iterable
from tempfile import SpooledTemporaryFile
from typing import IO
from wsgiref.types import InputStream, StartResponse, WSGIApplication, WSGIEnvironment

from django.conf import settings

_MEGABYTE = 1024 * 1024
_LARGEST_OTHER_BODY_MB = 10


def measuring_chunked_bodies(application: WSGIApplication) -> WSGIApplication:
    def measured(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if environ.get("CONTENT_LENGTH") or "HTTP_TRANSFER_ENCODING" not in environ:
            return application(environ, start_response)
        with SpooledTemporaryFile(_MEGABYTE) as body:
            length = _copy(environ["wsgi.input"], body)
            whole = {**environ, "wsgi.input": body, "CONTENT_LENGTH": str(length)}
            return application(whole, start_response)

    return measured


def _copy(source: InputStream, body: IO[bytes]) -> int:
    """Stops once the body is past every route's limit, so that the route refuses it."""
    enough = (max(settings.MAX_FILE_MB, _LARGEST_OTHER_BODY_MB) + 1) * _MEGABYTE
    while body.tell() < enough and (piece := source.read(_MEGABYTE)):
        body.write(piece)
    length = body.tell()
    body.seek(0)
    return length
