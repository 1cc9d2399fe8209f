from typing import Any

from drf_spectacular.openapi import AutoSchema
from rest_framework import serializers


class ErrorDetailSerializer(serializers.Serializer[Any]):
    code = serializers.CharField()
    message = serializers.CharField()
    field = serializers.CharField(required=False)


class ErrorSerializer(serializers.Serializer[Any]):
    error = ErrorDetailSerializer()


class SchemaWithErrors(AutoSchema):
    """Every route can fail, and always in the one shape."""

    def _get_response_bodies(self, direction: Any = "response") -> dict[str, Any]:
        bodies: dict[str, Any] = super()._get_response_bodies(direction)
        error = self._get_response_for_code(ErrorSerializer, "4XX", ["application/json"])  # type: ignore[no-untyped-call]
        return {
            "4XX": {**error, "description": "The request was refused."},
            "5XX": {**error, "description": "A model or the database failed."},
            **bodies,
        }
