"""The document routes."""

from functools import cached_property
from typing import Any
from uuid import UUID

from django.conf import settings
from django.http import FileResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.generics import GenericAPIView
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.accounts.authentication import user_id_of, user_of
from apps.core.api.fields import TextField, validated
from apps.core.api.parsers import MEGABYTE, BoundedJSONParser
from apps.core.errors import AppError, Invalid
from apps.vault import duplicates, editions, selectors, services, storage, uploads
from apps.vault.libraries import access
from apps.vault.models import LONGEST_NAME, Document, Status

# Room for a title, boundaries and headers around a file that is just within the limit.
_ENVELOPE_BYTES = 64 * 1024
_DOWNLOAD_PIECE_BYTES = 256 * 1024


class ProgressSerializer(serializers.Serializer[Any]):
    done = serializers.IntegerField(help_text="Slices of the text that are indexed.")
    total = serializers.IntegerField()
    percent = serializers.IntegerField(help_text="At most 99, since it is not ready yet.")


class DocumentSerializer(serializers.ModelSerializer[Document]):
    error = serializers.SerializerMethodField()
    warnings = serializers.SerializerMethodField()
    duplicate_of = serializers.SerializerMethodField()
    progress = serializers.SerializerMethodField()
    path = serializers.CharField(source="path_or_name", read_only=True)

    class Meta:
        model = Document
        fields = read_only_fields = (
            *("id", "title", "status", "error", "warnings", "duplicate_of"),
            *("file_name", "path", "file_type", "searchable", "progress"),
            *("created_at", "updated_at", "content_changed_at"),
        )

    def get_error(self, document: Document) -> str | None:
        return document.error or None

    def get_warnings(self, document: Document) -> list[str]:
        return duplicates.warnings_of(document, self._originals.get(document.pk))

    def get_duplicate_of(self, document: Document) -> dict[str, str] | None:
        """The `id` and `title` of a document with the same content."""
        original = self._originals.get(document.pk)
        return {"id": str(original.pk), "title": original.title} if original else None

    @extend_schema_field(ProgressSerializer(allow_null=True))
    def get_progress(self, document: Document) -> dict[str, Any] | None:
        """How far a long text has got. Null before it has been read, and for a short one."""
        progress = self._progress.get(document.pk)
        return ProgressSerializer(progress).data if progress else None

    @cached_property
    def _originals(self) -> dict[UUID, Document]:
        """One query for a whole list."""
        return duplicates.originals(self._shown)

    @cached_property
    def _progress(self) -> dict[UUID, editions.Progress]:
        return editions.progress_of(self._shown)

    @property
    def _shown(self) -> list[Document]:
        shown: Any = self.root.instance
        return [shown] if isinstance(shown, Document) else list(shown)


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
    file_name = TextField(required=False, help_text="Those that a file of this name would match.")

    def validate_file_name(self, name: str) -> str:
        return uploads.safe_file_name(name)


_FILE = {"multipart/form-data": FileUploadSerializer}


class TextParser(BoundedJSONParser):
    def max_bytes(self) -> int:
        return int(settings.MAX_FILE_MB * MEGABYTE + _ENVELOPE_BYTES)


class LengthRequired(AppError):
    status = 411
    code = "length_required"


class UploadView(GenericAPIView[Document]):
    parser_classes = [TextParser, MultiPartParser]
    serializer_class = DocumentSerializer

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        # Before authentication, since the CSRF check of a session reads the body.
        _check_length(request)
        super().initial(request, *args, **kwargs)


class DocumentsView(UploadView):
    def owner_id(self) -> int:
        return user_id_of(self.request)

    @extend_schema(
        operation_id="documents_list",
        parameters=[StatusFilterSerializer],
        responses=DocumentSerializer(many=True),
    )
    def get(self, request: Request, **_: UUID) -> Response:
        """The documents, newest first."""
        wanted = validated(StatusFilterSerializer, request.query_params)
        page = self.paginate_queryset(selectors.documents_of(self.owner_id()).filter(**wanted))
        return self.get_paginated_response(DocumentSerializer(page, many=True).data)

    @extend_schema(
        request={**_FILE, "application/json": TextUploadSerializer},
        responses={201: DocumentSerializer},
    )
    def post(self, request: Request, **_: UUID) -> Response:
        """Add a file or a text. It is indexed in the background, so watch its `status`."""
        document = services.add_document(user_id=self.owner_id(), **_upload(request))
        return Response(DocumentSerializer(document).data, status=201)


class DocumentView(UploadView):
    def get(self, request: Request, document_id: UUID) -> Response:
        document = access.get_readable_document(user_of(request), document_id)
        return Response(DocumentSerializer(document).data)

    @extend_schema(request={**_FILE, "application/json": TextReplacementSerializer})
    def put(self, request: Request, document_id: UUID) -> Response:
        """Replace it. The old text is out of service at once, and returns if the new one fails."""
        old = access.get_writable_document(user_of(request), document_id)
        document = services.replace_document(
            user_id=old.user_id, document_id=old.pk, **_upload(request, replacing=old)
        )
        return Response(DocumentSerializer(document).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, document_id: UUID) -> Response:
        """Erase it, with everything that was made from its text."""
        document = access.get_writable_document(user_of(request), document_id)
        services.delete_document(user_id=document.user_id, document_id=document.pk)
        return Response(status=204)


class TextView(APIView):
    @extend_schema(responses=DocumentTextSerializer)
    def get(self, request: Request, document_id: UUID) -> Response:
        """The text of the current revision, as extracted."""
        document = access.get_readable_document(user_of(request), document_id)
        return Response({"text": selectors.get_text(document)})


class RetryView(APIView):
    @extend_schema(request=None, responses=DocumentSerializer)
    def post(self, request: Request, document_id: UUID) -> Response:
        """Index a failed upload again."""
        failed = access.get_writable_document(user_of(request), document_id)
        document = services.retry_document(user_id=failed.user_id, document_id=failed.pk)
        return Response(DocumentSerializer(document).data)


class DownloadView(APIView):
    @extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    def get(self, request: Request, document_id: UUID) -> FileResponse:
        """The file as uploaded, in a form that no browser will run."""
        document = access.get_readable_document(user_of(request), document_id)
        revision = selectors.get_served_revision(document)
        response = FileResponse(
            storage.open_file(str(revision.file)),
            as_attachment=True,
            filename=revision.file_name,
            content_type="application/octet-stream",
            headers={"Content-Security-Policy": "sandbox", "Cache-Control": "private, no-store"},
        )
        response.block_size = _DOWNLOAD_PIECE_BYTES
        return response


def _upload(request: Request, replacing: Document | None = None) -> dict[str, Any]:
    if request.content_type.startswith("multipart/") and "text" not in request.data:
        if len(request.FILES.getlist("file")) > 1:
            raise Invalid("Send one file a request.", field="file")
        form = validated(FileUploadSerializer, request.data)
        return {"title": form["title"], "file_name": form["file"].name, "content": form["file"]}
    if request.FILES:
        raise Invalid("Send a file or a text, not both.", field="file")
    body = validated(TextReplacementSerializer if replacing else TextUploadSerializer, request.data)
    title = body.get("title", "")
    return {
        "title": title,
        "file_name": uploads.text_file_name(title or (replacing.title if replacing else "")),
        "content": body["text"].encode(),
    }


def _check_length(request: Request) -> None:
    """Django reads no more than the stated length, so this bounds the body."""
    length = str(request.META.get("CONTENT_LENGTH") or "")
    if length.isdecimal():
        uploads.check_size(int(length) - _ENVELOPE_BYTES)
    elif "Transfer-Encoding" in request.headers:
        raise LengthRequired("An upload needs a Content-Length header.")


urlpatterns = [
    path("documents", DocumentsView.as_view(), name="documents"),
    path("documents/<uuid:document_id>", DocumentView.as_view(), name="document"),
    path("documents/<uuid:document_id>/text", TextView.as_view()),
    path("documents/<uuid:document_id>/retry", RetryView.as_view()),
    path("documents/<uuid:document_id>/download", DownloadView.as_view()),
]
