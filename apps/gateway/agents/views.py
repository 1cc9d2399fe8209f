import json

from asgiref.sync import async_to_sync
from django.http import HttpResponse
from rest_framework.request import Request
from rest_framework.views import APIView

from apps.accounts.authentication import ApiKeyAuthentication, user_of


class McpView(APIView):
    authentication_classes = [ApiKeyAuthentication]
    schema = None

    def post(self, request: Request) -> HttpResponse:
        # The SDK takes a second and tens of megabytes to load, and most installs never need it.
        from apps.gateway.agents.server import serve

        body = json.dumps(request.data).encode()
        headers = {**request.headers, "Content-Length": str(len(body))}
        return async_to_sync(serve)(user_of(request), headers, body)
