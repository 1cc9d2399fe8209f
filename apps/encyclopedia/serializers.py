from typing import Any

from rest_framework import serializers

from apps.core.api.fields import TextField
from apps.encyclopedia.articles import LONGEST_DOMAIN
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
    page = serializers.IntegerField(allow_null=True)
    excerpt = serializers.CharField()


class ContentFields(serializers.Serializer[Any]):
    references = serializers.ListField(child=serializers.CharField())
    integrity_parts = serializers.DictField(child=serializers.FloatField())


class EncyclopediaEntrySerializer(ContentFields, serializers.ModelSerializer[Entry]):
    slug = serializers.CharField()
    citations = DraftCitationSerializer(many=True)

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
