from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.accounts.authentication import user_id_of
from apps.chat.api import requests, responses
from apps.chat.conversations import selectors, services
from apps.chat.models import Conversation
from apps.core.api.fields import validated
from apps.core.api.pagination import NewestFirst


class ChosenOrder(NewestFirst):
    def get_ordering(self, request: Request, *args: Any, **kwargs: Any) -> tuple[str, ...]:
        is_by_activity = (
            validated(requests.OrderSerializer, request.query_params)["order"] == "active"
        )
        return ("-last_asked_at" if is_by_activity else "-created_at",)


@extend_schema_view(get=extend_schema(parameters=[requests.OrderSerializer]))
class ConversationListView(ListAPIView[Conversation]):
    serializer_class = responses.ConversationSummarySerializer
    pagination_class = ChosenOrder

    def get_queryset(self) -> QuerySet[Conversation]:
        return selectors.conversations_of(user_id_of(self.request))


class ConversationView(APIView):
    @extend_schema(responses=responses.ConversationSerializer)
    def get(self, request: Request, id: UUID) -> Response:
        return Response(services.describe(selectors.get_conversation(user_id_of(request), id)))

    @extend_schema(
        request=requests.RenameSerializer, responses=responses.ConversationSummarySerializer
    )
    def patch(self, request: Request, id: UUID) -> Response:
        conversation = selectors.get_conversation(user_id_of(request), id)
        title = validated(requests.RenameSerializer, request.data)["title"]
        services.rename(conversation=conversation, title=title)
        return Response(services.summarise(conversation))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: UUID) -> Response:
        services.delete(conversation=selectors.get_conversation(user_id_of(request), id))
        return Response(status=204)
