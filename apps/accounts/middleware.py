from collections.abc import Callable

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.http import HttpRequest, HttpResponseBase
from django.utils.cache import patch_cache_control
from django.utils.module_loading import import_string

Handler = Callable[[HttpRequest], HttpResponseBase]

_API_PATHS = ("/api/v1/", "/v1/")


def browser_middleware(get_response: Handler) -> Handler:
    """Runs BROWSER_MIDDLEWARE, except for API requests that carry a key and so need none of it."""
    for_browsers = get_response
    for path in reversed(settings.BROWSER_MIDDLEWARE):
        for_browsers = import_string(path)(for_browsers)

    def middleware(request: HttpRequest) -> HttpResponseBase:
        has_key = request.META.get("HTTP_AUTHORIZATION", "").startswith("Bearer ")
        if has_key and request.path_info.startswith(_API_PATHS):
            return get_response(request)
        return for_browsers(request)

    return middleware


def no_store_when_signed_in(get_response: Handler) -> Handler:
    """So that the Back button shows nothing of a user who has signed out."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        if request.session.accessed and SESSION_KEY in request.session:
            patch_cache_control(response, no_store=True)
        return response

    return middleware
