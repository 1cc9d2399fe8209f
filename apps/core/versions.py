"""Stamps that tell every process, in one query, whether what it knows is still current.

A stamp is random, so it never repeats after a restore. Zero means "never written".
"""

import secrets
from dataclasses import dataclass
from typing import Literal, get_args

from apps.core import sql

SharedSubject = Literal["faq", "encyclopedia", "knowledge", "libraries"]
OwnSubject = Literal["vault", "inventory", "profile"]

STAMPS = sql.Prepared("""
    SELECT name, value FROM core_version WHERE name IN (
        'faq', 'encyclopedia', 'knowledge', 'libraries',
        'vault:' || %(user)s::bigint, 'inventory:' || %(user)s, 'profile:' || %(user)s)
""")
_UPSERT = """
    INSERT INTO core_version (name, value) VALUES (%s, %s)
    ON CONFLICT (name) DO UPDATE SET value = {}.value
"""
_LOCK = sql.Prepared(f"{_UPSERT.format('core_version')} RETURNING value")


@dataclass(frozen=True)
class Versions:
    faq: int = 0
    encyclopedia: int = 0
    knowledge: int = 0
    vault: int = 0
    inventory: int = 0
    profile: int = 0
    # Zero until there is a library. Each one's documents move its holder's `vault`.
    libraries: int = 0


def read_versions(user_id: int | None) -> Versions:
    return versions_from(sql.rows(STAMPS, {"user": user_id}))


def versions_from(stamps: sql.Rows) -> Versions:
    return Versions(**{name.partition(":")[0]: value for name, value in stamps})


def bump_shared(subject: SharedSubject) -> None:
    """Call inside the transaction that makes the change; it holds the stamp until commit."""
    _bump(subject)


def bump_own(subject: OwnSubject, user_id: int) -> None:
    _bump(f"{subject}:{user_id}")


def lock_vault(user_id: int) -> int:
    """Keep the user's vault from changing until this transaction ends, and give its stamp."""
    return int(sql.rows(_LOCK, [f"vault:{user_id}", 0])[0][0])


def vault_stands_at(user_id: int, stamp: int) -> sql.Condition:
    """Like `lock_vault` for a single statement, except that such statements run side by side."""
    query = "SELECT FROM core_version WHERE name = %s AND value = %s FOR SHARE"
    return sql.Condition(query, [f"vault:{user_id}", stamp])


def forget_user(user_id: int) -> None:
    names = [f"{subject}:{user_id}" for subject in get_args(OwnSubject)]
    sql.execute("DELETE FROM core_version WHERE name = ANY(%s)", [names])


def _bump(name: str) -> None:
    sql.execute(_UPSERT.format("excluded"), [name, secrets.randbits(62) + 1])
