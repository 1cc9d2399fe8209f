"""Reads request bodies, and refuses those past a limit before reading them."""

import math
from collections.abc import Iterable, Mapping
from typing import IO, Any, NoReturn

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.core.files.uploadhandler import MemoryFileUploadHandler
from rest_framework.exceptions import ParseError
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import BaseParser
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request

from apps.core.errors import TooLarge
from apps.core.nesting import load_json

MEGABYTE = 1024 * 1024
LARGEST_JSON_BYTES = 4 * MEGABYTE


class BoundedJSONParser(BaseParser):
    """Subclass to allow a larger body."""

    media_type = "application/json"

    def max_bytes(self) -> int:
        return LARGEST_JSON_BYTES

    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        limit = self.max_bytes()
        declared = parser_context["request"].META.get("CONTENT_LENGTH") if parser_context else 0
        if int(declared or 0) > limit or len(body := stream.read(limit + 1)) > limit:
            raise TooLarge(f"The request body is over the limit of {limit:,} bytes.")
        try:
            return load_json(
                body, subject="The JSON body", parse_constant=_refuse_constant, parse_float=_finite
            )
        except ValueError as error:
            raise ParseError(f"The body is not valid JSON: {error}") from error


class FormTooLarge(TooLarge, RequestDataTooBig):
    """The API names the limit, and Django's own pages answer with their 400."""


class BoundedUploadHandler(MemoryFileUploadHandler):
    """Bounds every form, the admin's too. Django would write files of any size to disk."""

    def handle_raw_input(
        self, input_data: Any, META: Any, content_length: int, *args: Any, **kwargs: Any
    ) -> None:
        if content_length >= form_limit_bytes():
            raise FormTooLarge(f"The upload is over the size limit of {_largest_file_mb()} MB.")
        super().handle_raw_input(input_data, META, content_length, *args, **kwargs)


class AlwaysJSON(DefaultContentNegotiation):
    """A client that accepts only `text/event-stream` still gets its errors, as JSON."""

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        first, *others = renderers
        if others:
            return super().select_renderer(request, [first, *others], format_suffix)
        return first, first.media_type


def form_limit_bytes() -> int:
    # The extra megabyte is for the form's other fields.
    return (_largest_file_mb() + 1) * MEGABYTE


def _largest_file_mb() -> int:
    return max(settings.MAX_FILE_MB, settings.FAQ_FILE_MAX_BYTES // MEGABYTE)


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON number")


def _finite(number: str) -> float:
    if math.isinf(value := float(number)):
        raise ValueError("a number is too large")
    return value
