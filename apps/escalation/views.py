from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.core.api import user_id_of, validated
from apps.core.modes import Mode
from apps.core.versions import read_versions
from apps.escalation.decisions import decide
from apps.escalation.serializers import AwarenessQuestionSerializer, AwarenessSerializer
from apps.providers.query import Query


class AwarenessView(APIView):
    """Whether a question would be offered the vault. It reads no document and stores nothing."""

    @extend_schema(request=AwarenessQuestionSerializer, responses=AwarenessSerializer)
    def post(self, request: Request) -> Response:
        asked = validated(AwarenessQuestionSerializer, request.data)
        user_id = user_id_of(request)
        decision = decide(
            user_id=user_id,
            query=Query(asked["question"]),
            mode=Mode(asked["mode"]),
            versions=read_versions(user_id),
            document_ids=None,
            now=timezone.now(),
        )
        return Response(AwarenessSerializer(decision).data)
