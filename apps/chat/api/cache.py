from datetime import timedelta
from typing import Any

from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.accounts.authentication import user_of
from apps.accounts.models import User
from apps.answercache.types import Options
from apps.chat import cache_only
from apps.chat.api import requests, responses
from apps.chat.request import AskRequest
from apps.core.api.fields import validated
from apps.core.modes import Mode


class CacheLookupView(APIView):
    @extend_schema(
        request=requests.CacheLookupSerializer, responses=responses.LookupResultSerializer
    )
    def post(self, request: Request) -> Response:
        """Look through every tier without generating. A null hit means "compute it"."""
        return Response(look_up(user_of(request), request.data))


class CacheEntriesView(APIView):
    @extend_schema(request=requests.CacheEntrySerializer, responses=responses.StoredSerializer)
    def post(self, request: Request) -> Response:
        """Store an answer of your own making, for yourself alone."""
        data = validated(requests.CacheEntrySerializer, request.data)
        sources = data.get("source_document_ids") or []
        stored = cache_only.put(
            _question(user_of(request), data),
            data["answer"],
            sources,
            version=data.get("version") or "",
            now=timezone.now(),
        )
        reason = {"reason": stored.reason} if stored.reason else {}
        return Response({"stored": stored.entry_id is not None, **reason})


def look_up(user: User, body: Any) -> dict[str, Any]:
    data = validated(requests.CacheLookupSerializer, body)
    max_age = data.get("max_age")
    options = Options(
        include_global=data["include_global"],
        max_age=None if max_age is None else timedelta(seconds=max_age),
        min_confidence=data.get("min_confidence"),
    )
    return cache_only.look_up(_question(user, data), options, now=timezone.now())


def _question(user: User, data: dict[str, Any]) -> AskRequest:
    return AskRequest(user, data["question"], mode=Mode(data["mode"]), domain=data["domain"])
