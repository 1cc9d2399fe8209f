"""The routes that read the encyclopedia and offer a draft."""

from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from django.urls import path
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.accounts.authentication import user_id_of
from apps.core.api.fields import TextField, validated
from apps.encyclopedia import drafts, selectors
from apps.encyclopedia.articles import LONGEST_DOMAIN, fold_domain
from apps.encyclopedia.models import Entry, Revision, Status

_CONTENT = ["domain", "question", "answer", "references", "status", "integrity", "integrity_parts"]


class EncyclopediaFilterSerializer(serializers.Serializer[Any]):
    domain = TextField(required=False, allow_blank=True, max_length=LONGEST_DOMAIN)
    status = serializers.ChoiceField([Status.CANONICAL, Status.DRAFT], required=False)
    search = TextField(required=False, allow_blank=True, max_length=200)


class DraftCitationSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField()
    document_id = serializers.UUIDField()
    title = serializers.CharField()
    path = serializers.CharField(required=False)
    heading = serializers.CharField(required=False, allow_blank=True)
    page = serializers.IntegerField(allow_null=True)
    excerpt = serializers.CharField()
    library = serializers.CharField(required=False, help_text="Its name, if a library holds it.")


class ContentFields(serializers.Serializer[Any]):
    references = serializers.ListField(child=serializers.CharField())
    integrity_parts = serializers.DictField(child=serializers.FloatField())


class EncyclopediaEntrySerializer(ContentFields, serializers.ModelSerializer[Entry]):
    slug = serializers.CharField()
    citations = DraftCitationSerializer(many=True, source="shown_citations")

    class Meta:
        model = Entry
        fields = [
            *("id", "slug", "version", *_CONTENT, "citations"),
            *("is_shared", "is_private", "is_offered", "created_at", "updated_at"),
        ]


class EncyclopediaRevisionSerializer(ContentFields, serializers.ModelSerializer[Revision]):
    class Meta:
        model = Revision
        fields = ["number", *_CONTENT, "created_at"]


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
        return selectors.history_for_reader(user_id_of(self.request), entry)


class EntryShare(APIView):
    """Offer your draft to staff. One made from your documents, profile or history is refused."""

    @extend_schema(request=None, responses=EncyclopediaEntrySerializer)
    def post(self, request: Request, entry_id: UUID) -> Response:
        user_id = user_id_of(request)
        entry = drafts.offer_for_review(user_id=user_id, entry_id=entry_id, now=timezone.now())
        return Response(EncyclopediaEntrySerializer(entry).data)


def _readable(request: Request) -> QuerySet[Entry]:
    return selectors.for_reader(user_id_of(request), timezone.now())


urlpatterns = [
    path("encyclopedia", EntryList.as_view()),
    path("encyclopedia/<uuid:entry_id>", EntryDetail.as_view()),
    path("encyclopedia/<uuid:entry_id>/history", EntryHistory.as_view()),
    path("encyclopedia/<uuid:entry_id>/share", EntryShare.as_view()),
]
