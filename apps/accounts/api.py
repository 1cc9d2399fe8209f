"""The route that makes short-lived tokens."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.urls import path
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.accounts import tokens
from apps.accounts.authentication import user_of
from apps.accounts.keys import KeyHolder
from apps.core.api.fields import validated
from apps.core.errors import Forbidden

_USUAL_SECONDS = 3600


class LifetimeSerializer(serializers.Serializer[Any]):
    seconds = serializers.IntegerField(
        min_value=1,
        max_value=settings.TOKEN_MAX_SECONDS,
        default=min(_USUAL_SECONDS, settings.TOKEN_MAX_SECONDS),
    )


class TokenSerializer(serializers.Serializer[Any]):
    token = serializers.CharField()
    expires_at = serializers.DateTimeField()


class TokensView(APIView):
    @extend_schema(request=LifetimeSerializer, responses=TokenSerializer)
    def post(self, request: Request) -> Response:
        """With a service key: a short-lived key for the user in `X-On-Behalf-Of` alone."""
        key_id = _service_key_id(request.auth)
        seconds = validated(LifetimeSerializer, request.data)["seconds"]
        expires_at = timezone.now() + timedelta(seconds=seconds)
        token = tokens.create_token(key_id=key_id, user=user_of(request), expires_at=expires_at)
        made = TokenSerializer({"token": token, "expires_at": expires_at})
        return Response(made.data, headers={"Cache-Control": "no-store"})


def _service_key_id(holder: object) -> int:
    if isinstance(holder, KeyHolder) and holder.is_service and holder.key_id is not None:
        return holder.key_id
    raise Forbidden("Only a service key can make tokens.")


urlpatterns = [path("tokens", TokensView.as_view())]
