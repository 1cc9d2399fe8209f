"""Short-lived keys that a service makes for one of its users, to hand to their browser."""

import secrets
from datetime import datetime

from apps.accounts import keys
from apps.accounts.models import Token, User
from apps.core import sql

PREFIX = "dat_"

_FIND_USER = sql.Prepared(f"""
    SELECT {keys.USER_COLUMNS}
    FROM accounts_token t
    JOIN accounts_user u ON u.id = t.user_id
    JOIN accounts_apikey k ON k.id = t.key_id
    JOIN accounts_user service ON service.id = k.user_id
    WHERE t.digest = %s AND t.expires_at > %s
      AND u.is_active AND k.revoked_at IS NULL AND service.is_active
""")


def create_token(*, key_id: int, user: User, expires_at: datetime) -> str:
    secret = PREFIX + secrets.token_urlsafe(32)
    Token.objects.create(
        key_id=key_id, user=user, digest=keys.digest(secret), expires_at=expires_at
    )
    return secret


def find_user(secret: str, *, now: datetime) -> User | None:
    found = sql.rows(_FIND_USER, [keys.digest(secret), now])
    return keys.user_from_columns(found[0]) if found else None


def delete_expired(*, now: datetime) -> None:
    Token.objects.filter(expires_at__lte=now).delete()
