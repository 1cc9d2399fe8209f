"""The one error shape, and what every API view needs."""

import logging
import math
from typing import Any, cast

from django import db
from django.conf import settings
from django.core.exceptions import PermissionDenied, RequestDataTooBig, SuspiciousOperation
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse, UnreadablePostError
from django.views import defaults
from psycopg.errors import ForeignKeyViolation
from rest_framework import exceptions, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.core import errors

logger = logging.getLogger(__name__)

_JSON_PATHS = ("/api/", "/v1/", "/mcp")


def user_id_of(request: Request) -> int:
    return cast(int, request.user.pk)


def validated(serializer: type[serializers.Serializer[Any]], data: Any) -> dict[str, Any]:
    checked = serializer(data=data)
    checked.is_valid(raise_exception=True)
    return dict(checked.validated_data)


def handle_exception(exception: Exception, context: dict[str, Any]) -> Response:
    error = as_app_error(exception)
    return Response({"error": error.as_dict()}, error.status, headers=error_headers(error))


def error_headers(error: errors.AppError) -> dict[str, str]:
    if error.retry_after is not None:
        return {"Retry-After": str(error.retry_after)}
    return {"WWW-Authenticate": "Bearer"} if error.status == 401 else {}


def as_app_error(exception: Exception) -> errors.AppError:
    match exception:
        case errors.AppError():
            return exception
        case exceptions.UnsupportedMediaType():
            return _wrong_content_type(exception)
        case exceptions.APIException():
            return _from_framework(exception)
        case Http404():
            return errors.NotFound("Not found.")
        case PermissionDenied():
            return errors.Forbidden("You may not do this.")
        case RequestDataTooBig():
            limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
            return errors.TooLarge(f"The request body is over the limit of {limit:,} bytes.")
        case SuspiciousOperation() | UnreadablePostError():
            return errors.Invalid(f"The request could not be read: {exception}")
        case db.IntegrityError(__cause__=ForeignKeyViolation()):
            return errors.Conflict("Something that this request needs was deleted meanwhile.")
        case db.OperationalError() | db.InterfaceError():
            logger.warning("The database is unavailable: %s", type(exception).__name__)
            return errors.Unavailable("The database is unavailable. Try again.", retry_after=2)
    logger.error("Unexpected failure", exc_info=exception)
    return _internal_error()


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path.startswith(_JSON_PATHS):
        return _as_json(as_app_error(exception))
    return defaults.bad_request(request, exception)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path.startswith(_JSON_PATHS):
        return _as_json(errors.NotFound("Not found. Ids are UUIDs, and no route ends in a slash."))
    return defaults.page_not_found(request, exception)


def server_error(request: HttpRequest) -> HttpResponse:
    if request.path.startswith(_JSON_PATHS):
        return _as_json(_internal_error())
    return defaults.server_error(request)


def _as_json(error: errors.AppError) -> JsonResponse:
    return JsonResponse({"error": error.as_dict()}, status=error.status)


def _internal_error() -> errors.AppError:
    error = errors.AppError("Something failed on our side. It was logged.", code="internal_error")
    error.status = 500
    return error


def _from_framework(exception: exceptions.APIException) -> errors.AppError:
    field, detail = _first_problem(exception.detail)
    code = getattr(detail, "code", None) or exception.default_code
    error = errors.AppError(f"{field}: {detail}" if field else str(detail), code=code, field=field)
    error.status = exception.status_code
    if wait := getattr(exception, "wait", None):
        error.retry_after = math.ceil(wait)
    return error


def _wrong_content_type(exception: exceptions.UnsupportedMediaType) -> errors.AppError:
    error = _from_framework(exception)
    error.message += " Send JSON with the header Content-Type: application/json."
    return error


def _first_problem(detail: Any, field: str | None = None) -> tuple[str | None, Any]:
    if isinstance(detail, dict):
        name, inner = next(iter(detail.items()))
        return _first_problem(inner, field or (None if name == "non_field_errors" else str(name)))
    if isinstance(detail, list):
        return _first_problem(next(item for item in detail if item), field)
    return field, detail
