from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.accounts.authentication import user_id_of
from apps.core.api.fields import validated
from apps.encyclopedia import drafts, selectors
from apps.encyclopedia.articles import fold_domain
from apps.encyclopedia.models import Entry, Revision
from apps.encyclopedia.serializers import (
    EncyclopediaEntrySerializer,
    EncyclopediaFilterSerializer,
    EncyclopediaRevisionSerializer,
)


@extend_schema(parameters=[EncyclopediaFilterSerializer])
class EntryList(ListAPIView[Entry]):
    """Canonical entries, drafts that staff have shared, and the caller's own drafts."""

    queryset = Entry.objects.none()
    serializer_class = EncyclopediaEntrySerializer

    def get_queryset(self) -> QuerySet[Entry]:
        wanted = validated(EncyclopediaFilterSerializer, self.request.query_params.dict())
        entries = _readable(self.request)
        if "domain" in wanted:
            entries = entries.filter(domain=fold_domain(wanted["domain"]))
        if "status" in wanted:
            entries = entries.filter(status=wanted["status"])
        if text := wanted.get("search"):
            entries = entries.filter(Q(question__icontains=text) | Q(answer__icontains=text))
        return entries


class EntryDetail(APIView):
    @extend_schema(responses=EncyclopediaEntrySerializer)
    def get(self, request: Request, entry_id: UUID) -> Response:
        entry = selectors.get_entry(_readable(request), entry_id)
        return Response(EncyclopediaEntrySerializer(entry).data)


class EntryHistory(ListAPIView[Revision]):
    """The versions that were served, newest first."""

    queryset = Revision.objects.none()
    serializer_class = EncyclopediaRevisionSerializer

    def get_queryset(self) -> QuerySet[Revision]:
        entry = selectors.get_entry(_readable(self.request), self.kwargs["entry_id"])
        return entry.history.filter(is_shared=True)


class EntryShare(APIView):
    """Offer your draft to staff. One made from your documents, profile or history is refused."""

    @extend_schema(request=None, responses=EncyclopediaEntrySerializer)
    def post(self, request: Request, entry_id: UUID) -> Response:
        user_id = user_id_of(request)
        entry = drafts.offer_for_review(user_id=user_id, entry_id=entry_id, now=timezone.now())
        return Response(EncyclopediaEntrySerializer(entry).data)


def _readable(request: Request) -> QuerySet[Entry]:
    return selectors.for_reader(user_id_of(request), timezone.now())
