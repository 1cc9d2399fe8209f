"""Checks a JWT from the operator's provider, and reads who it names."""

import re
from dataclasses import dataclass
from typing import Any

import jwt
from django.conf import settings

from apps.accounts.errors import BadCredentials
from apps.accounts.oidc import signing_keys

_JWT = re.compile(r"[\w-]+\.[\w-]+\.[\w-]*", re.ASCII)
# Public-key ones only: with a shared-secret algorithm, anyone could sign with a published key.
_ALGORITHMS = [
    *(f"{kind}{bits}" for kind in ("RS", "PS", "ES") for bits in (256, 384, 512)),
    "EdDSA",
]
_CLOCK_DRIFT_SECONDS = 30


@dataclass(frozen=True)
class Identity:
    issuer: str
    subject: str
    # None if the provider has no say in groups.
    groups: frozenset[str] | None


def is_for_provider(secret: str) -> bool:
    return bool(settings.OIDC_ISSUER and _JWT.fullmatch(secret))


def verify(token: str) -> Identity:
    try:
        claims = jwt.decode(
            token,
            _signing_key(jwt.get_unverified_header(token)),
            algorithms=_ALGORITHMS,
            issuer=settings.OIDC_ISSUER,
            audience=settings.OIDC_AUDIENCE,
            leeway=_CLOCK_DRIFT_SECONDS,
            options={"require": ["exp", "sub"]},
        )
    except jwt.ExpiredSignatureError as error:
        raise BadCredentials("The token has expired.") from error
    except jwt.PyJWTError as error:
        raise BadCredentials(f"The token was refused: {str(error)[:100]!a}.") from error
    claim = settings.OIDC_GROUPS_CLAIM
    groups = group_names(claims, claim) if claim else None
    return Identity(settings.OIDC_ISSUER, claims["sub"], groups)


def group_names(claims: dict[str, Any], claim: str) -> frozenset[str]:
    """`claim` is a claim's whole name, or else a path such as `realm_access.roles`."""
    value: Any = claims
    for step in [claim] if claim in claims else claim.split("."):
        value = value.get(step) if isinstance(value, dict) else None
    names = value if isinstance(value, list) else [value]
    return frozenset(name for name in names if isinstance(name, str) and name.isprintable())


def _signing_key(header: dict[str, Any]) -> jwt.PyJWK:
    if header.get("alg") not in _ALGORITHMS:
        raise BadCredentials(f"The token's algorithm must be one of: {', '.join(_ALGORITHMS)}.")
    keys = signing_keys.of_provider(settings.OIDC_ISSUER, settings.OIDC_JWKS_URL)
    if key := keys.find(header.get("kid")):
        return key
    raise BadCredentials("The token's signing key is not one that the provider publishes.")
