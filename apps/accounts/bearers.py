"""The one place where a bearer secret of any kind becomes a user."""

from django.utils import timezone

from apps.accounts import keys, tokens
from apps.accounts.errors import BadCredentials
from apps.accounts.keys import KeyHolder
from apps.accounts.oidc import claims, users


def resolve(secret: str) -> KeyHolder:
    """Raises `BadCredentials`. A secret's form tells its kind, so only one kind is looked up.

    Call it outside a transaction, since it may have to wait for the identity provider.
    """
    if secret.startswith(tokens.PREFIX):
        if user := tokens.find_user(secret, now=timezone.now()):
            return KeyHolder(user, is_service=False)
        raise BadCredentials("The token is unknown, expired or revoked.")
    if claims.is_for_provider(secret):
        return KeyHolder(users.sign_in(claims.verify(secret)), is_service=False)
    if holder := keys.find_holder(secret):
        return holder
    raise BadCredentials("The API key is unknown or revoked.", code="invalid_api_key")
