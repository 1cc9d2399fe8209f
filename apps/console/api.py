"""The routes that seed and export the FAQ."""

from typing import Any

from django.http import HttpResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.accounts.authentication import user_of
from apps.answercache.faq.builtin import builtin_faq
from apps.answercache.faq.files import exporting, importing, reading
from apps.answercache.faq.selectors import exported_entries
from apps.console import roles
from apps.console.admin.base import stamp
from apps.console.admin.transfer import download
from apps.core.api.fields import ChoiceField, validated
from apps.core.api.parsers import BoundedJSONParser


class IsCurator(BasePermission):
    message = "Only staff who may add and change FAQ entries can seed them."

    def has_permission(self, request: Request, view: APIView) -> bool:
        user = user_of(request)
        return user.is_staff and user.has_perms([roles.ADD_FAQ, roles.CHANGE_FAQ])


class MayViewFaq(BasePermission):
    message = "Only staff who may view FAQ entries can export them."

    def has_permission(self, request: Request, view: APIView) -> bool:
        user = user_of(request)
        return user.is_staff and user.has_perm(roles.VIEW_FAQ)


class SeedRequestSerializer(serializers.Serializer[Any]):
    entries = serializers.ListField(
        child=serializers.DictField(), required=False, help_text="As in a JSON FAQ file."
    )
    file = serializers.FileField(required=False, help_text="JSON, CSV, xlsx, Markdown or HTML.")
    replace = serializers.BooleanField(default=False, help_text="Retire every other entry.")
    dry_run = serializers.BooleanField(default=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        # With no entries the built-in FAQ loads, so a misspelt field must not pass for none.
        if unknown := sorted(set(self.initial_data) - set(self.fields)):
            raise serializers.ValidationError({unknown[0]: "There is no such field."})
        if "entries" in attrs and "file" in attrs:
            raise serializers.ValidationError("Send entries or a file, not both.")
        return attrs


class SeedResultSerializer(serializers.Serializer[Any]):
    created = serializers.IntegerField()
    updated = serializers.IntegerField()
    restored = serializers.IntegerField()
    retired = serializers.IntegerField()
    unchanged = serializers.IntegerField()
    kept = serializers.IntegerField(help_text="Built-in entries left as staff had them.")
    warnings = serializers.ListField(child=serializers.CharField())
    dry_run = serializers.BooleanField()


class SeedCacheView(APIView):
    permission_classes = [IsCurator]
    parser_classes = [BoundedJSONParser, MultiPartParser]

    @extend_schema(request=SeedRequestSerializer, responses=SeedResultSerializer)
    def post(self, request: Request) -> Response:
        """Load entries, a file or, given neither, the built-in FAQ: all of it or none."""
        data = validated(SeedRequestSerializer, request.data)
        file, replaces = _faq_in(data), data["replace"]
        if data["dry_run"]:
            plan = importing.preview_import(file=file, replaces=replaces)
        else:
            note = stamp(request, "Import through the API")
            plan = importing.import_file(file=file, replaces=replaces, stamp=note)
        return Response({**plan.counts, "warnings": plan.warnings, "dry_run": data["dry_run"]})


def _faq_in(data: dict[str, Any]) -> reading.FaqFile:
    if "file" in data:
        return reading.read_upload(data["file"])
    return reading.read_json(data["entries"]) if "entries" in data else builtin_faq()


class ExportRequestSerializer(serializers.Serializer[Any]):
    format = ChoiceField(sorted(exporting.FORMATS), default="json")


class ExportFaqView(APIView):
    permission_classes = [MayViewFaq]

    @extend_schema(
        parameters=[ExportRequestSerializer],
        responses={
            (200, "application/json"): {"type": "array", "items": {"type": "object"}},
            (200, "text/csv"): OpenApiTypes.STR,
            (200, "application/*"): OpenApiTypes.BINARY,
        },
    )
    def get(self, request: Request) -> HttpResponse:
        """Every entry that is not retired, as a file that imports back unchanged."""
        kind = validated(ExportRequestSerializer, request.query_params)["format"]
        return download(exported_entries(), kind)


urlpatterns = [
    path("admin/seed-cache", SeedCacheView.as_view()),
    path("admin/export-faq", ExportFaqView.as_view()),
]
