"""What we need of a PostgreSQL server that someone else runs."""

import logging
import re

import psycopg
from psycopg.sql import SQL, Identifier

from apps.runtime.errors import StartupError
from apps.runtime.postgres.connections import Connection

logger = logging.getLogger(__name__)

# The first with `halfvec`.
_OLDEST_PGVECTOR = (0, 7)
_PGVECTOR = """
    SELECT (SELECT default_version FROM pg_available_extensions WHERE name = 'vector'),
           (SELECT extversion FROM pg_extension WHERE extname = 'vector')
"""
_HIDDEN_SCHEMA = """
    SELECT extnamespace::regnamespace::text FROM pg_extension
    WHERE extname = 'vector' AND to_regtype('halfvec') IS NULL
"""
_MAY_HAVE_TABLES = """
    SELECT to_regclass('django_migrations') IS NOT NULL
        OR has_schema_privilege(current_schema(), 'CREATE')
"""
_JIT_ON_BY_DEFAULT = "SELECT FROM pg_settings WHERE name = 'jit' AND reset_val = 'on'"


def require_usable(connection: Connection) -> None:
    """Raises a `StartupError` that says what the server's administrator must do."""
    [(offered, installed)] = connection.execute(_PGVECTOR).fetchall()
    database, role = _names(connection)
    _require_recent_pgvector(offered, installed, database)
    if not connection.execute(_MAY_HAVE_TABLES).fetchall()[0][0]:
        raise StartupError(
            f"The user {role} may not create tables. Have an administrator run this in the "
            f"database {database}: GRANT ALL ON SCHEMA public TO {role};"
        )
    if not installed:
        _require_right_to_create_pgvector(connection, database, role)
    elif hidden := connection.execute(_HIDDEN_SCHEMA).fetchone():
        raise StartupError(
            f"pgvector is in the schema {hidden[0]}, which the user {role} does not see. Have an "
            f"administrator run this in the database {database}: GRANT USAGE ON SCHEMA {hidden[0]} "
            f"TO {role}; ALTER ROLE {role} SET search_path = public, {hidden[0]};"
        )


def keep_jit_off(connection: Connection) -> None:
    """Our own setting reaches one of a pooler's sessions. A default reaches all later ones."""
    if not (connection.is_behind_pooler and connection.execute(_JIT_ON_BY_DEFAULT).rowcount):
        return
    [(database,)] = connection.execute("SELECT current_database()").fetchall()
    statement = SQL("ALTER ROLE SESSION_USER IN DATABASE {} SET jit = off")
    try:
        with connection.transaction():
            # Two of these at once would fail on each other's row.
            connection.execute("SELECT pg_advisory_xact_lock(hashtext('runtime.jit'))")
            connection.execute(statement.format(Identifier(database)))
    except psycopg.Error as error:
        logger.warning("Set jit = off for this database, or some queries are slow: %s", error)


def _require_recent_pgvector(offered: str | None, installed: str | None, database: str) -> None:
    if not (version := installed or offered):
        raise StartupError(
            "The PostgreSQL server at DATABASE_URL lacks the pgvector extension. "
            "Install pgvector 0.7 or later on it."
        )
    if _is_recent(version):
        return
    update = (
        f"have an administrator run this in the database {database}: ALTER EXTENSION vector UPDATE;"
    )
    if offered and _is_recent(offered):
        remedy = f"The server has {offered}, so {update}"
    else:
        remedy = "Upgrade pgvector on the server" + (f", then {update}" if installed else ".")
    raise StartupError(f"DATABASE_URL has pgvector {version}, and 0.7 or later is needed. {remedy}")


def _is_recent(version: str) -> bool:
    return tuple(map(int, re.findall(r"\d+", version))) >= _OLDEST_PGVECTOR


def _require_right_to_create_pgvector(connection: Connection, database: str, role: str) -> None:
    """Only trying tells, since each hosting service has rules of its own."""
    try:
        with connection.transaction(force_rollback=True):
            connection.execute("CREATE EXTENSION IF NOT EXISTS vector")
    except psycopg.errors.UniqueViolation:
        return  # Another machine has just created it.
    except psycopg.Error as error:
        raise StartupError(
            f"The user {role} cannot create the pgvector extension "
            f"({error.diag.message_primary or error}). Have an administrator run this in the "
            f"database {database}: CREATE EXTENSION vector;"
        ) from error


def _names(connection: Connection) -> tuple[str, str]:
    """As the server knows them. A pooler may go by others."""
    query = "SELECT quote_ident(current_database()), quote_ident(current_user)"
    [(database, role)] = connection.execute(query).fetchall()
    return database, role
