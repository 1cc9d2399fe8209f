from typing import Any

from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.accounts.authentication import user_of
from apps.accounts.models import User
from apps.core.api.fields import validated
from apps.core.modes import Mode
from apps.core.versions import read_versions
from apps.escalation.decisions import decide
from apps.escalation.serializers import AwarenessQuestionSerializer, AwarenessSerializer
from apps.providers.query import Query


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
