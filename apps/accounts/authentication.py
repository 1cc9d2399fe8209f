from typing import Any, cast

from django.http import HttpRequest
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.request import Request

from apps.accounts import bearers, keys, services
from apps.accounts.models import User
from apps.core.errors import Forbidden, Invalid


class ApiKeyAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, keys.KeyHolder] | None:
        scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").strip().partition(" ")
        if scheme.lower() != "bearer":
            return None
        holder = self.holder_of(secret.strip())
        return self.acting_user(request, holder), holder

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"

    def holder_of(self, secret: str) -> keys.KeyHolder:
        return bearers.resolve(secret)

    def external_id(self, request: Request) -> str:
        return _named_user(request)

    def acting_user(self, request: Request, holder: keys.KeyHolder) -> User:
        if not holder.is_service:
            if _named_user(request):
                raise Forbidden("Only a service key can act for another user.")
            return holder.user
        if external_id := self.external_id(request):
            return services.ensure_external_user(service=holder.user, external_id=external_id)
        message = "A service key must name its user in the X-On-Behalf-Of header."
        raise Invalid(message, code="identity_required")


class ApiKeyScheme(OpenApiAuthenticationExtension):
    target_class = ApiKeyAuthentication
    match_subclasses = True
    name = "apiKey"

    def get_security_definition(self, auto_schema: Any) -> dict[str, Any]:
        description = (
            "An API key, a token from `POST tokens`, or a JWT from the operator's provider. "
            "A service key also sends `X-On-Behalf-Of: EXTERNAL_ID`."
        )
        return {"type": "http", "scheme": "bearer", "description": description}


def user_of(request: HttpRequest) -> User:
    """For views that only a signed-in user or a key's holder can reach."""
    return cast(User, request.user)


def user_id_of(request: HttpRequest) -> int:
    return user_of(request).pk


def _named_user(request: Request) -> str:
    return str(request.META.get("HTTP_X_ON_BEHALF_OF", "")).strip()
