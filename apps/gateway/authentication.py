from rest_framework.request import Request

from apps.accounts.authentication import ApiKeyAuthentication
from apps.accounts.keys import KeyHolder
from apps.accounts.models import User


class GatewayAuthentication(ApiKeyAuthentication):
    """Also takes a service's user from where chat clients put it."""

    def external_id(self, request: Request) -> str:
        in_header = request.META.get("HTTP_X_OPENWEBUI_USER_ID", "").strip()
        if named := super().external_id(request) or in_header:
            return str(named)
        in_body = request.data.get("user") if isinstance(request.data, dict) else None
        return in_body.strip() if isinstance(in_body, str) else ""


class CatalogueAuthentication(ApiKeyAuthentication):
    """Clients list the models before any user is known, and the list is the same for all."""

    def acting_user(self, request: Request, holder: KeyHolder) -> User:
        return holder.user
