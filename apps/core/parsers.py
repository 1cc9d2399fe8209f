import json
from collections.abc import Iterable, Mapping
from typing import IO, Any, NoReturn

from rest_framework.exceptions import ParseError
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import BaseParser
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request

from apps.core.errors import TooLarge


class BoundedJSONParser(BaseParser):
    """Refuses a body past the limit before reading it. Subclass to allow a larger one."""

    media_type = "application/json"

    def max_bytes(self) -> int:
        return 4 * 1024 * 1024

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
            return json.loads(body, parse_constant=_refuse_constant)
        except RecursionError as error:
            raise ParseError("The JSON body is nested too deeply.") from error
        except ValueError as error:
            raise ParseError(f"The body is not valid JSON: {error}") from error


class AlwaysJSON(DefaultContentNegotiation):
    """A client that accepts only `text/event-stream` still gets its errors, as JSON."""

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        first, *others = renderers
        if others:
            return super().select_renderer(request, [first, *others], format_suffix)
        return first, first.media_type


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON number")
