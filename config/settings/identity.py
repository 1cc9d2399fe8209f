"""Short-lived tokens, and the operator's own OpenID Connect provider."""

from urllib.parse import urlsplit

from config import env


def _address(name: str) -> str:
    url = env.text(name)
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in {"http", "https"} and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if url and not (is_valid and len(url) <= 255):
        env.reject(name, "an address such as https://login.example.com, of at most 255 characters")
    return url


TOKEN_MAX_SECONDS = env.integer("TOKEN_MAX_SECONDS", 86_400, low=1, high=365 * 86_400)

OIDC_ISSUER = _address("OIDC_ISSUER")
OIDC_AUDIENCE = env.items("OIDC_AUDIENCE")
OIDC_JWKS_URL = _address("OIDC_JWKS_URL")
OIDC_GROUPS_CLAIM = env.text("OIDC_GROUPS_CLAIM")

if OIDC_ISSUER and not OIDC_AUDIENCE:
    env.reject("OIDC_AUDIENCE", "the `aud` that your provider puts in tokens for this service")
if not OIDC_ISSUER and (OIDC_AUDIENCE or OIDC_JWKS_URL or OIDC_GROUPS_CLAIM):
    env.reject("OIDC_ISSUER", "your provider's address, since another OIDC setting is set")
