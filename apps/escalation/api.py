"""The awareness route."""

from typing import Any

from django.urls import path
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.accounts.authentication import user_of
from apps.accounts.models import User
from apps.core.api.fields import QuestionField, validated
from apps.core.modes import Mode
from apps.core.versions import read_versions
from apps.escalation.decisions import Action, decide
from apps.escalation.models import Offer
from apps.escalation.rules import Reason
from apps.providers.query import Query


class AwarenessQuestionSerializer(serializers.Serializer[Any]):
    question = QuestionField()
    mode = serializers.ChoiceField(Mode.values, default=Mode.THOUGHTFUL)


class RelevantDocumentSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    title = serializers.CharField()
    score = serializers.FloatField(help_text="From 0 to 1; above 0.5 is relevant by itself.")


class AwarenessSerializer(serializers.Serializer[Any]):
    should_escalate = serializers.BooleanField()
    action = serializers.ChoiceField([action.value for action in Action])
    reason = serializers.ChoiceField([reason.value for reason in Reason], allow_null=True)
    documents = RelevantDocumentSerializer(many=True)


class ExportedOfferSerializer(serializers.ModelSerializer[Offer]):
    class Meta:
        model = Offer
        exclude = ("user", "scores")


class AwarenessView(APIView):
    """Whether a question would be offered the vault. It reads no document and stores nothing."""

    @extend_schema(request=AwarenessQuestionSerializer, responses=AwarenessSerializer)
    def post(self, request: Request) -> Response:
        return Response(check_awareness(user_of(request), request.data))


def check_awareness(user: User, body: Any) -> dict[str, Any]:
    asked = validated(AwarenessQuestionSerializer, body)
    decision = decide(
        user_id=user.pk,
        query=Query(asked["question"]),
        mode=Mode(asked["mode"]),
        versions=read_versions(user.pk),
        document_ids=None,
        now=timezone.now(),
    )
    return dict(AwarenessSerializer(decision).data)


def export(*, user_id: int, **_: Any) -> dict[str, Any]:
    offers = Offer.objects.filter(user_id=user_id).order_by("created_at")
    return {"offers": ExportedOfferSerializer(offers, many=True).data}


urlpatterns = [path("awareness", AwarenessView.as_view())]
