"""The one place where a bearer secret of any kind becomes a user."""

from django.utils import timezone

from apps.accounts import keys, tokens
from apps.accounts.errors import BadCredentials
from apps.accounts.keys import KeyHolder
from apps.accounts.oidc import claims, users

VISITOR_PREFIX = "dav_"


def resolve(secret: str) -> KeyHolder:
    """Raises `BadCredentials`. A secret's form tells its kind, so only one kind is looked up.

    Call it outside a transaction, since it may have to wait for the identity provider.
    """
    if secret.startswith(VISITOR_PREFIX):
        raise BadCredentials("A visitor's token works only in the widget of its own site.")
    if secret.startswith(tokens.PREFIX):
        if user := tokens.find_user(secret, now=timezone.now()):
            return KeyHolder(user, is_service=False)
        raise BadCredentials("The token is unknown, expired or revoked.")
    if claims.is_for_provider(secret):
        return KeyHolder(users.sign_in(claims.verify(secret)), is_service=False)
    if holder := keys.find_holder(secret):
        return holder
    raise BadCredentials("The API key is unknown or revoked.", code="invalid_api_key")
