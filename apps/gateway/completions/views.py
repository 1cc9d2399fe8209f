from typing import Any

from django.conf import settings
from django.http import HttpResponseBase
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.accounts.authentication import ApiKeyAuthentication
from apps.accounts.keys import KeyHolder
from apps.accounts.models import User
from apps.chat.api import streaming
from apps.chat.events import final_answer
from apps.core.api.error_responses import as_app_error, error_headers
from apps.core.api.parsers import MEGABYTE, BoundedJSONParser
from apps.gateway.completions import answering, model_names, parsing, rendering
from apps.providers.run import Run


class GatewayAuthentication(ApiKeyAuthentication):
    """Also takes a service's user from where chat clients put it."""

    def external_id(self, request: Request) -> str:
        in_header = request.META.get("HTTP_X_OPENWEBUI_USER_ID", "").strip()
        if named := super().external_id(request) or in_header:
            return str(named)
        in_body = request.data.get("user") if isinstance(request.data, dict) else None
        return in_body.strip() if isinstance(in_body, str) else ""


class CatalogueAuthentication(ApiKeyAuthentication):
    """Clients list the models before any user is known, and the list is the same for all."""

    def acting_user(self, request: Request, holder: KeyHolder) -> User:
        return holder.user


class GatewayParser(BoundedJSONParser):
    def max_bytes(self) -> int:
        return int(settings.GATEWAY_BODY_MB * MEGABYTE)


class OpenAIView(APIView):
    parser_classes = [GatewayParser]
    # OpenAI's own reference describes these routes.
    schema = None

    def handle_exception(self, exc: Exception) -> Response:
        error = as_app_error(exc)
        return Response(rendering.error_body(error), error.status, headers=error_headers(error))


class ChatCompletionsView(OpenAIView):
    authentication_classes = [GatewayAuthentication]

    def post(self, request: Request) -> HttpResponseBase:
        completion, run = parsing.parse(request.data), Run()
        events, renderer = (
            answering.answer(request, completion, run),
            rendering.Renderer(completion),
        )
        if completion.stream:
            return streaming.event_stream(events, run, renderer.chunks)
        return Response(renderer.whole(final_answer(events)))


class ModelsView(OpenAIView):
    authentication_classes = [CatalogueAuthentication]

    def get(self, request: Request, name: str | None = None) -> Response:
        if name is not None:
            model_names.require_model(name)
            return Response(_model(name))
        return Response({"object": "list", "data": [_model(name) for name in model_names.listed()]})


def _model(name: str) -> dict[str, Any]:
    return {"id": name, "object": "model", "created": 0, "owned_by": "depthaware"}
