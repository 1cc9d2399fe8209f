"""The provider's public keys, as this process last saw them.

PyJWT's own client asks again at every request while the provider is down, and forgets its keys.
"""

import logging
import math
import threading
from functools import cache
from time import monotonic
from typing import Any

import httpx2
import jwt

from apps.core import sql
from apps.core.errors import Unavailable

logger = logging.getLogger(__name__)

FRESH_SECONDS = 300
# How long known keys outlast an outage of the provider.
USABLE_SECONDS = 3600
# Between fetches, however many unknown key ids arrive.
PAUSE_SECONDS = 10
_TIMEOUT_SECONDS = 3


class SigningKeys:
    def __init__(self, issuer: str, jwks_url: str) -> None:
        self._issuer, self._jwks_url = issuer, jwks_url
        self._keys: list[jwt.PyJWK] = []
        self._fetched_at = self._tried_at = -math.inf
        self._fetching = threading.Lock()

    def find(self, key_id: str | None) -> jwt.PyJWK | None:
        """None if the provider has no such key. Raises `Unavailable` if it cannot say."""
        known = self._known(key_id)
        if known and monotonic() - self._fetched_at < FRESH_SECONDS:
            return known
        sql.release_connection()
        # Whoever has a usable key does not wait for another's fetch.
        had_a_turn = self._fetching.acquire(timeout=0 if known else 2 * _TIMEOUT_SECONDS)
        if had_a_turn:
            try:
                self._refresh()
            finally:
                self._fetching.release()
        if (key := self._known(key_id)) or (had_a_turn and self._fetched_at >= self._tried_at):
            return key
        message = "The identity provider's keys could not be fetched. Try again."
        raise Unavailable(message, code="identity_provider_unavailable", retry_after=PAUSE_SECONDS)

    def _known(self, key_id: str | None) -> jwt.PyJWK | None:
        keys = self._keys if monotonic() - self._fetched_at < USABLE_SECONDS else []
        if key_id is None and len(keys) == 1:
            return keys[0]
        return next((key for key in keys if key.key_id == key_id), None)

    def _refresh(self) -> None:
        if monotonic() - self._tried_at < PAUSE_SECONDS:
            return
        try:
            self._keys = _fetch_keys(self._jwks_url or _discover_jwks_url(self._issuer))
            self._tried_at = self._fetched_at = monotonic()
        except (httpx2.HTTPError, httpx2.InvalidURL, jwt.PyJWTError, ValueError) as error:
            self._tried_at = monotonic()
            logger.warning("The keys of %s could not be fetched: %r", self._issuer, error)


@cache
def of_provider(issuer: str, jwks_url: str) -> SigningKeys:
    return SigningKeys(issuer, jwks_url)


def _discover_jwks_url(issuer: str) -> str:
    described = _fetch_object(f"{issuer.rstrip('/')}/.well-known/openid-configuration")
    if (named := described.get("issuer")) != issuer:
        raise ValueError(f"It calls itself {named}, which DEPTHAWARE_OIDC_ISSUER must equal.")
    url = str(described.get("jwks_uri"))
    if issuer.startswith("https:") and not url.startswith("https:"):
        raise ValueError(f"Its jwks_uri is not an https address: {url}")
    return url


def _fetch_keys(url: str) -> list[jwt.PyJWK]:
    published = jwt.PyJWKSet.from_dict(_fetch_object(url))
    return [key for key in published.keys if key.public_key_use in ("sig", None)]


def _fetch_object(url: str) -> dict[str, Any]:
    found = httpx2.get(url, timeout=_TIMEOUT_SECONDS).raise_for_status().json()
    if not isinstance(found, dict):
        raise ValueError(f"{url} gave no JSON object.")
    return found
