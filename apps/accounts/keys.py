"""API keys. Only a hash is kept; the keys are random, so a fast hash is enough."""

import hashlib
import secrets
from dataclasses import dataclass
from datetime import datetime

from apps.accounts.models import ApiKey, User
from apps.core import sql

# In the model's field order, which `from_db` relies on. Other fields load when first read.
_USER_FIELDS = ("id", "is_superuser", "username", "is_staff", "is_active", "profile_summary")
_FIND_HOLDER = sql.Prepared(f"""
    SELECT k.is_service, {", ".join(f"u.{name}" for name in _USER_FIELDS)}
    FROM accounts_apikey k JOIN accounts_user u ON u.id = k.user_id
    WHERE k.digest = %s AND k.revoked_at IS NULL AND u.is_active
""")


@dataclass(frozen=True)
class KeyHolder:
    user: User
    is_service: bool


def create_key(*, user: User, is_service: bool = False, name: str = "") -> str:
    secret = f"da_{secrets.token_urlsafe(32)}"
    ApiKey.objects.create(
        user=user, name=name, prefix=secret[:10], digest=_digest(secret), is_service=is_service
    )
    return secret


def revoke_key(*, key_id: int, now: datetime) -> None:
    ApiKey.objects.filter(pk=key_id, revoked_at=None).update(revoked_at=now)


def find_holder(secret: str) -> KeyHolder | None:
    found = sql.rows(_FIND_HOLDER, [_digest(secret)])
    if not found:
        return None
    is_service, *values = found[0]
    return KeyHolder(User.from_db("default", _USER_FIELDS, values), is_service)


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
