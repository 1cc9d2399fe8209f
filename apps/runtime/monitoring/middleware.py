import logging
import re
import time
from http import HTTPMethod
from random import getrandbits

from django.http import HttpRequest, HttpResponseBase
from django.urls import resolve

from apps.accounts.middleware import Handler
from apps.runtime.monitoring import metrics, views
from apps.runtime.monitoring.logs import request_id

logger = logging.getLogger("depthaware.requests")

_PLAIN_ID = re.compile(r"[A-Za-z0-9-]{8,64}")
_METHODS = frozenset(method.value for method in HTTPMethod)


def observe_requests(get_response: Handler) -> Handler:
    """Give each request an id, a log line and a place in the metrics."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        started = time.perf_counter()
        # Not reset afterwards: a stream goes on logging from this thread after we return.
        request_id.set(_id_for(request))
        response = get_response(request)
        response["X-Request-ID"] = request_id.get()
        _record(request, response.status_code, time.perf_counter() - started)
        return response

    return middleware


def answer_probes(get_response: Handler) -> Handler:
    """Serve /healthz before the host name is checked, since probes come by IP address."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if request.path_info != "/healthz":
            return get_response(request)
        request.resolver_match = resolve(request.path_info)
        return views.health(request)

    return middleware


def _id_for(request: HttpRequest) -> str:
    given: str = request.META.get("HTTP_X_REQUEST_ID", "")
    return given if _PLAIN_ID.fullmatch(given) else f"{getrandbits(64):016x}"


def _record(request: HttpRequest, status: int, seconds: float) -> None:
    # The route's pattern, since a path or a query can hold anything.
    route = f"/{request.resolver_match.route}" if request.resolver_match else "other"
    method = request.method if request.method in _METHODS else "other"
    metrics.count_request(method=str(method), route=route, status=status, seconds=seconds)
    logger.info("%s %s %d %.1f ms", method, route, status, seconds * 1000)
