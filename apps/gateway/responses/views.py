from django.http import HttpResponseBase
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts.authentication import user_id_of
from apps.chat.api import streaming
from apps.chat.events import final_answer
from apps.core.errors import AppError
from apps.gateway.completions import answering
from apps.gateway.completions.views import GatewayAuthentication, OpenAIView
from apps.gateway.responses import parsing, stored
from apps.gateway.responses.rendering import Renderer
from apps.providers.run import Run


class ResponsesView(OpenAIView):
    authentication_classes = [GatewayAuthentication]

    def post(self, request: Request) -> HttpResponseBase:
        asked, run = parsing.parse(request.data, user_id_of(request)), Run()
        events = answering.answer(request, asked.completion, run, asked.referenced)
        renderer = Renderer(asked, run)
        if asked.is_stored:
            events = stored.storing(events, asked.chain, asked.messages)
        if asked.completion.stream:
            return streaming.event_stream(events, run, renderer.events)
        return Response(renderer.whole(final_answer(events)))

    def handle_exception(self, exc: Exception) -> Response:
        if isinstance(exc, AppError):
            parsing.rename_field(exc)
        return super().handle_exception(exc)
