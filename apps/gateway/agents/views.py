import json
from typing import Any

from asgiref.sync import async_to_sync
from django.conf import settings
from django.http import HttpResponse
from rest_framework.request import Request
from rest_framework.views import APIView

from apps.accounts.authentication import ApiKeyAuthentication, user_of
from apps.core.errors import Forbidden


class McpView(APIView):
    authentication_classes = [ApiKeyAuthentication]
    schema = None

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        origin = request.headers.get("Origin")
        if origin is not None and not _is_allowed(origin, request):
            message = "Pages of this origin may not call MCP. List it in DEPTHAWARE_CORS_ORIGINS."
            raise Forbidden(message, code="origin_not_allowed")
        super().initial(request, *args, **kwargs)

    def post(self, request: Request) -> HttpResponse:
        # The SDK takes a second and tens of megabytes to load, and most installs never need it.
        from apps.gateway.agents.server import serve

        # Without lone surrogates, as on other routes. The SDK would refuse the whole message.
        body = json.dumps(request.data, ensure_ascii=False).encode(errors="ignore")
        headers = {**request.headers, "Content-Length": str(len(body))}
        return async_to_sync(serve)(user_of(request), headers, body)


def _is_allowed(origin: str, request: Request) -> bool:
    # Where any host name is allowed, a page that rebinds its own name would pass as ours.
    is_ours = origin == f"{request.scheme}://{request.get_host()}"
    return origin in settings.CORS_ALLOWED_ORIGINS or (
        is_ours and "*" not in settings.ALLOWED_HOSTS
    )
