from typing import Any

from django.http import HttpResponseBase
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.accounts.authentication import ApiKeyAuthentication, user_id_of, user_of
from apps.accounts.keys import KeyHolder
from apps.accounts.models import User
from apps.chat import asking
from apps.chat.api import streaming
from apps.chat.events import Steps, final_answer
from apps.chat.request import AskRequest
from apps.chat.writing.call import answering_model
from apps.core.api.error_responses import as_app_error, error_headers
from apps.core.errors import Invalid
from apps.core.modes import Mode
from apps.gateway.completions import parsing, rendering, utility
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


class OpenAIView(APIView):
    # OpenAI's own reference describes these routes.
    schema = None

    def handle_exception(self, exc: Exception) -> Response:
        error = as_app_error(exc)
        return Response(rendering.error_body(error), error.status, headers=error_headers(error))


class ChatCompletionsView(OpenAIView):
    authentication_classes = [GatewayAuthentication]

    def post(self, request: Request) -> HttpResponseBase:
        completion, run = parsing.parse(request.data), Run()
        events, renderer = _events(request, completion, run), rendering.Renderer(completion)
        if completion.stream:
            return streaming.event_stream(events, run, renderer.chunks)
        return Response(renderer.whole(final_answer(events)))


class ModelsView(OpenAIView):
    authentication_classes = [CatalogueAuthentication]

    def get(self, request: Request, name: str | None = None) -> Response:
        if name is not None:
            return Response(_model(parsing.require_model(name)))
        return Response({"object": "list", "data": [_model(name) for name in parsing.MODELS]})


def _events(request: Request, completion: parsing.Completion, run: Run) -> Steps[None]:
    if completion.is_utility:
        return utility.answer_chore(user_id_of(request), completion, run)
    mode = Mode(completion.model)
    if completion.json_schema is not None and answering_model(mode) is None:
        raise Invalid("A JSON answer needs a model, and none is set.", field="response_format")
    question = AskRequest(
        user=user_of(request),
        message=completion.message,
        mode=mode,
        replay_key=asking.replay_key_for(request.META.get("HTTP_IDEMPOTENCY_KEY", "")),
        transcript=completion.transcript,
        instructions=completion.instructions,
        json_schema=completion.json_schema,
        max_tokens=completion.max_tokens,
        is_a_task=_is_a_task(request),
    )
    return asking.ask(question, run)


def _is_a_task(request: Request) -> bool | None:
    kind = request.META.get("HTTP_X_DEPTHAWARE_INSTRUCTIONS", "").strip().lower()
    if kind not in ("", "task", "persona"):
        raise Invalid("The header X-Depthaware-Instructions is either `task` or `persona`.")
    return kind == "task" if kind else None


def _model(name: str) -> dict[str, Any]:
    return {"id": name, "object": "model", "created": 0, "owned_by": "depthaware"}
