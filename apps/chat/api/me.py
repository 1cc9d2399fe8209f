from django.contrib.auth import update_session_auth_hash
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.accounts import passwords, services
from apps.accounts.authentication import user_of
from apps.chat import export
from apps.chat.api import requests, responses
from apps.core.api.fields import validated


class MeView(APIView):
    @extend_schema(responses=responses.AccountSerializer)
    def get(self, request: Request) -> Response:
        return Response(export.describe_account(user_of(request)))

    @extend_schema(request=requests.ProfileSerializer, responses=responses.AccountSerializer)
    def put(self, request: Request) -> Response:
        """Set what the assistant knows of you. Answers cached under the old profile miss."""
        summary = validated(requests.ProfileSerializer, request.data)["profile_summary"]
        services.set_profile(user=user_of(request), summary=summary)
        return self.get(request)

    patch = put

    @extend_schema(responses={204: None})
    def delete(self, request: Request) -> Response:
        """Close the account and erase everything in it."""
        services.close_account(user=user_of(request))
        return Response(status=204)


class PasswordView(APIView):
    @extend_schema(request=requests.PasswordChangeSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Change your password, which signs your other browsers out. Keys go on working."""
        data, user = validated(requests.PasswordChangeSerializer, request.data), user_of(request)
        current, new = data["current_password"], data["new_password"]
        passwords.change_password(request=request, user=user, current=current, new=new)
        if request.auth is None:
            update_session_auth_hash(request, user)
        return Response(status=204)


class ExportView(APIView):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request) -> Response:
        """All that is stored about you."""
        headers = {"Content-Disposition": 'attachment; filename="depthaware-export.json"'}
        return Response(export.export_all(user_of(request)), headers=headers)
