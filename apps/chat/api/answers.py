from collections.abc import Iterator
from uuid import UUID

from django.http import HttpResponseBase
from django.utils import timezone
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.accounts.authentication import user_id_of, user_of
from apps.chat import asking
from apps.chat.api import requests, responses, streaming
from apps.chat.conversations import feedback, selectors
from apps.chat.conversations.presenting import present_in_history, present_offer
from apps.chat.events import Delta, Event, Finished, Progress, Started, final_answer
from apps.chat.models import Turn
from apps.chat.request import AskRequest, CachePolicy
from apps.core.api.fields import validated
from apps.core.errors import AppError
from apps.core.modes import Mode
from apps.escalation import offers
from apps.providers.run import Run

_ANSWER_OR_EVENTS = {
    (200, "application/json"): responses.AnswerSerializer,
    (200, "text/event-stream"): responses.EventSerializer,
}
_IDEMPOTENCY_KEY = OpenApiParameter(
    "Idempotency-Key",
    location=OpenApiParameter.HEADER,
    description="A retry with the same key and body gets the first answer, at no cost.",
)
_EVENT_NAMES = {Started: "start", Progress: "progress", Delta: "delta"}


class AskView(APIView):
    @extend_schema(
        request=requests.AskSerializer, responses=_ANSWER_OR_EVENTS, parameters=[_IDEMPOTENCY_KEY]
    )
    def post(self, request: Request) -> HttpResponseBase:
        """Answer a question. Streams `start`, `progress`, `delta`, then `done` or `error`."""
        data = validated(requests.AskSerializer, request.data)
        question = AskRequest(
            user=user_of(request),
            message=data["question"],
            mode=Mode(data["mode"]),
            conversation_id=data.get("conversation_id"),
            document_ids=data.get("document_ids") or (),
            domain=data["domain"],
            cache=CachePolicy(data["cache"]),
            suggestion_id=data.get("suggestion_id"),
            replay_key=asking.replay_key_for(request.META.get("HTTP_IDEMPOTENCY_KEY", "")),
        )
        return respond(question, stream=data["stream"])


class AcceptOfferView(APIView):
    @extend_schema(request=requests.StreamSerializer, responses=_ANSWER_OR_EVENTS)
    def post(self, request: Request, id: UUID) -> HttpResponseBase:
        """Consent to the reading of your documents. Safe to repeat."""
        data = validated(requests.StreamSerializer, request.data)
        return respond(asking.acceptance_of(user_of(request), id), stream=data["stream"])


class DeclineOfferView(APIView):
    @extend_schema(request=None, responses=responses.OfferSerializer)
    def post(self, request: Request, id: UUID) -> Response:
        """Stop offers on this topic for a while. Safe to repeat."""
        offers.decline(offer=offers.get_offer(user_id_of(request), id), now=timezone.now())
        return Response(present_offer(offers.get_offer(user_id_of(request), id)))


class AnswerView(APIView):
    @extend_schema(responses=responses.TurnSerializer)
    def get(self, request: Request, id: UUID) -> Response:
        turn = selectors.get_turn(user_id_of(request), id)
        return Response(present_in_history(*selectors.with_offers(turn.user_id, [turn])[0]))


class TraceView(APIView):
    @extend_schema(responses=responses.TraceSerializer)
    def get(self, request: Request, id: UUID) -> Response:
        """The tiers tried, scores, verdicts, the rule that fired, and each model call."""
        turn = selectors.get_turn(user_id_of(request), id)
        totals = {name: turn.metadata.get(name) for name in ("usage", "latency_ms")}
        return Response({"id": turn.id, "steps": turn.trace, **totals})


class FeedbackView(APIView):
    @extend_schema(request=requests.FeedbackSerializer, responses=responses.VerdictSerializer)
    def post(self, request: Request, id: UUID) -> Response:
        """`wrong` withdraws your cached answer, or flags a shared one and hides it from you."""
        turn = selectors.get_turn(user_id_of(request), id)
        data = validated(requests.FeedbackSerializer, request.data)
        verdict, comment = Turn.Verdict(data["verdict"]), data.get("comment") or ""
        feedback.give_verdict(
            turn=turn,
            verdict=verdict,
            comment=comment,
            share_question=data["include_question"],
            now=timezone.now(),
        )
        return Response({"id": turn.id, "verdict": verdict})


def respond(question: AskRequest, *, stream: bool, run: Run | None = None) -> HttpResponseBase:
    run = run or Run()
    events = asking.ask(question, run)
    if stream:
        return streaming.event_stream(events, run, _render)
    return Response(final_answer(events))


def _render(event: Event | AppError) -> Iterator[str]:
    if isinstance(event, AppError):
        yield streaming.frame({"error": event.as_dict()}, "error")
    elif isinstance(event, Finished):
        yield streaming.frame(event.answer, "done")
    else:
        yield streaming.frame(vars(event), _EVENT_NAMES[type(event)])
