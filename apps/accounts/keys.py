"""API keys. Only a hash is kept; the keys are random, so a fast hash is enough."""

import hashlib
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from apps.accounts.models import ApiKey, User
from apps.core import sql

# In the model's field order, which `from_db` relies on. Other fields load when first read.
_USER_FIELDS = (
    *("id", "is_superuser", "username", "is_staff", "is_active"),
    *("profile_summary", "is_visitor"),
)
USER_COLUMNS = ", ".join(f"u.{name}" for name in _USER_FIELDS)
_FIND_HOLDER = sql.Prepared(f"""
    SELECT k.id, k.is_service, {USER_COLUMNS}
    FROM accounts_apikey k JOIN accounts_user u ON u.id = k.user_id
    WHERE k.digest = %s AND k.revoked_at IS NULL AND u.is_active
""")


@dataclass(frozen=True)
class KeyHolder:
    user: User
    is_service: bool
    # Only an API key has one.
    key_id: int | None = None


def create_key(
    *, user: User, is_service: bool = False, name: str = "", request_digest: str = ""
) -> str:
    secret = f"da_{secrets.token_urlsafe(32)}"
    ApiKey.objects.create(
        user=user,
        name=name,
        prefix=secret[:10],
        digest=digest(secret),
        is_service=is_service,
        request_digest=request_digest,
    )
    return secret


def revoke_key(*, key_id: int, now: datetime) -> None:
    ApiKey.objects.filter(pk=key_id, revoked_at=None).update(revoked_at=now)


def find_holder(secret: str) -> KeyHolder | None:
    found = sql.rows(_FIND_HOLDER, [digest(secret)])
    if not found:
        return None
    key_id, is_service, *values = found[0]
    return KeyHolder(user_from_columns(values), is_service, key_id)


def user_from_columns(values: Sequence[Any]) -> User:
    return User.from_db("default", _USER_FIELDS, values)


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
