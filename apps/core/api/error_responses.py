"""The one error shape: what each failure becomes, and how the API's schema describes it."""

import logging
import math
import sys
from typing import Any
from uuid import UUID

from django import db
from django.conf import settings
from django.core.exceptions import (
    DisallowedHost,
    PermissionDenied,
    RequestDataTooBig,
    SuspiciousOperation,
)
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse, UnreadablePostError
from django.urls import is_valid_path
from django.views import defaults
from psycopg.errors import ForeignKeyViolation
from rest_framework import exceptions, serializers
from rest_framework.response import Response

from apps.core import disk, errors, sql

logger = logging.getLogger(__name__)

_JSON_PATHS = ("/api/", "/v1/", "/mcp")
_LONGEST_ROUTE = 200
_MEANINGS = {"4XX": "The request was refused.", "5XX": "A model or the database failed."}


class ErrorDetailSerializer(serializers.Serializer[Any]):
    code = serializers.CharField()
    message = serializers.CharField()
    field = serializers.CharField(required=False)


def add_to_schema(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    """Every route can fail. `ErrorDetail` is in the schema already, as part of a failed answer."""
    detail = {"error": {"$ref": "#/components/schemas/ErrorDetail"}}
    shape = {"type": "object", "properties": detail, "required": ["error"]}
    result["components"]["schemas"]["Error"] = shape
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}
    for operations in result["paths"].values():
        for operation in operations.values():
            for status, meaning in _MEANINGS.items():
                operation["responses"][status] = {"content": content, "description": meaning}
    return result


def handle_exception(exception: Exception, context: dict[str, Any]) -> Response:
    error = as_app_error(exception)
    return Response({"error": error.as_dict()}, error.status, headers=error_headers(error))


def error_headers(error: errors.AppError) -> dict[str, str]:
    if error.retry_after is not None:
        return {"Retry-After": str(error.retry_after)}
    return {"WWW-Authenticate": "Bearer"} if error.status == 401 else {}


def as_app_error(exception: Exception) -> errors.AppError:
    if error := _foreseen(exception):
        return error
    logger.error("Unexpected failure", exc_info=exception)
    return _internal_error()


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path.startswith(_JSON_PATHS):
        return json_error(as_app_error(exception))
    return defaults.bad_request(request, exception)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path.startswith(_JSON_PATHS):
        return json_error(errors.NotFound(_no_such_route(request.path_info)))
    return defaults.page_not_found(request, exception)


def server_error(request: HttpRequest) -> HttpResponse:
    """Django calls this while it handles the exception, from a page or a middleware."""
    error = _foreseen(sys.exception())
    if request.path.startswith(_JSON_PATHS):
        return json_error(error or _internal_error())
    if not error:
        return defaults.server_error(request)
    plain = "text/plain; charset=utf-8"
    return HttpResponse(
        error.as_dict()["message"], plain, error.status, headers=error_headers(error)
    )


def json_error(error: errors.AppError) -> JsonResponse:
    return JsonResponse(
        {"error": error.as_dict()}, status=error.status, headers=error_headers(error)
    )


def _foreseen(exception: BaseException | None) -> errors.AppError | None:
    match exception:
        case errors.AppError():
            return exception
        case exceptions.APIException():
            return _from_framework(exception)
        case Http404():
            return errors.NotFound("Not found.")
        case PermissionDenied():
            return errors.Forbidden("You may not do this.")
        case SuspiciousOperation() | UnreadablePostError():
            return _unreadable(exception)
        case UnicodeEncodeError(reason="surrogates not allowed"):
            logger.warning("A lone surrogate got past validation", exc_info=exception)
            return errors.Invalid("The request holds a lone surrogate, which is not valid text.")
        case db.IntegrityError(__cause__=ForeignKeyViolation()):
            return errors.Conflict("Something that this request needs was deleted meanwhile.")
        case db.OperationalError() | db.InterfaceError():
            return _database_failure(exception)
        case OSError() if disk.is_out_of_space(exception):
            return disk.DiskFull()
    return None


def _database_failure(exception: Exception) -> errors.AppError:
    if sql.found_the_disk_full(exception):
        logger.warning("The database's disk is full")
        return disk.DiskFull("The database's")
    logger.warning("The database is unavailable: %s", type(exception).__name__)
    if "postgres" in settings.EMBEDDED_SERVERS and disk.is_full(settings.HOME):
        return disk.DiskFull("The database is unavailable, and its")
    return errors.Unavailable("The database is unavailable. Try again.", retry_after=2)


def _unreadable(exception: Exception) -> errors.AppError:
    if isinstance(exception, RequestDataTooBig):
        limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        return errors.TooLarge(f"The request body is over the limit of {limit:,} bytes.")
    if isinstance(exception, DisallowedHost):
        return errors.Invalid("The request's host name is not in DEPTHAWARE_ALLOWED_HOSTS.")
    return errors.Invalid(f"The request could not be read: {exception}")


def _no_such_route(path: str) -> str:
    path = path[:_LONGEST_ROUTE]
    said, parts = f"There is no route {path}.", path.rstrip("/").split("/")
    if is_valid_path("/".join(parts)):
        return f"{said} No route ends in a slash."
    with_an_id = ([*parts[:at], str(UUID(int=0)), *parts[at + 1 :]] for at in range(len(parts)))
    if any(is_valid_path("/".join(each)) for each in with_an_id):
        return f"{said} Ids are UUIDs."
    return said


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
    if isinstance(exception, exceptions.UnsupportedMediaType):
        error.message += " Send JSON with the header Content-Type: application/json."
    return error


def _first_problem(detail: Any, field: str | None = None) -> tuple[str | None, Any]:
    if isinstance(detail, dict):
        name, inner = next(iter(detail.items()))
        return _first_problem(inner, field or (None if name == "non_field_errors" else str(name)))
    if isinstance(detail, list):
        return _first_problem(next(item for item in detail if item), field)
    return field, detail
