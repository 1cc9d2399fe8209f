import logging
import re
import time
from http import HTTPMethod
from random import getrandbits
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.middleware.common import CommonMiddleware

from apps.accounts.middleware import Handler
from apps.runtime.monitoring import metrics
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


class CommonMiddlewareExceptProbes(CommonMiddleware):
    """Probes come by IP address, so /healthz is spared the check of the host name."""

    def process_request(self, request: HttpRequest) -> Any:
        return None if request.path_info == "/healthz" else super().process_request(request)


def _id_for(request: HttpRequest) -> str:
    given: str = request.META.get("HTTP_X_REQUEST_ID", "")
    return given if _PLAIN_ID.fullmatch(given) else f"{getrandbits(64):016x}"


def _record(request: HttpRequest, status: int, seconds: float) -> None:
    # The route's pattern, since a path or a query can hold anything.
    route = f"/{request.resolver_match.route}" if request.resolver_match else "other"
    method = request.method if request.method in _METHODS else "other"
    metrics.count_request(method=str(method), route=route, status=status, seconds=seconds)
    logger.info("%s %s %d %.1f ms", method, route, status, seconds * 1000)
