from typing import Any

from rest_framework import serializers

from apps.core.api.fields import TextField
from apps.vault.models import LONGEST_NAME, Document, Status


class DocumentSerializer(serializers.ModelSerializer[Document]):
    error = serializers.SerializerMethodField()
    warnings = serializers.ListField(child=serializers.CharField(), read_only=True)

    class Meta:
        model = Document
        fields = read_only_fields = (
            *("id", "title", "status", "error", "warnings"),
            *("file_name", "file_type", "searchable", "created_at", "updated_at"),
        )

    def get_error(self, document: Document) -> str | None:
        return document.error or None


class FileUploadSerializer(serializers.Serializer[Any]):
    file = serializers.FileField(allow_empty_file=True)
    title = TextField(max_length=LONGEST_NAME, allow_blank=True, default="")


class TextUploadSerializer(serializers.Serializer[Any]):
    title = TextField(max_length=LONGEST_NAME)
    text = TextField(trim_whitespace=False)

    def get_fields(self) -> dict[str, Any]:
        fields = super().get_fields()
        # `clean` has done their work, and they take seconds over a long text.
        fields["text"].validators = []
        return fields

    def validate_text(self, text: str) -> str:
        if text.isspace():
            raise serializers.ValidationError("This field may not be blank.", code="blank")
        return text


class TextReplacementSerializer(TextUploadSerializer):
    title = TextField(max_length=LONGEST_NAME, required=False)


class DocumentTextSerializer(serializers.Serializer[Any]):
    text = serializers.CharField()


class StatusFilterSerializer(serializers.Serializer[Any]):
    status = serializers.ChoiceField(Status.choices, required=False)
