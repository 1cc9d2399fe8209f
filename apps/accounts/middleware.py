from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.urls import resolve
from rest_framework.response import Response

Handler = Callable[[HttpRequest], HttpResponseBase]

_API_PATHS = ("/api/v1/", "/v1/")


def serve_keyed_requests(get_response: Handler) -> Handler:
    """Send API requests that carry a key straight to their view.

    The middleware after this is for browsers (static files, sessions, CSRF, messages, frames),
    and would add a tenth to the time of a cache hit.
    """

    def middleware(request: HttpRequest) -> HttpResponseBase:
        has_key = request.META.get("HTTP_AUTHORIZATION", "").startswith("Bearer ")
        if not (has_key and request.path_info.startswith(_API_PATHS)):
            return get_response(request)
        request.get_host()  # Refuses a host that is not allowed.
        match = request.resolver_match = resolve(request.path_info)
        response: HttpResponseBase = match.func(request, *match.args, **match.kwargs)
        if isinstance(response, Response):
            response.render()
        if isinstance(response, HttpResponse):
            response["Content-Length"] = len(response.content)
        return response

    return middleware
