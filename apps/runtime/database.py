"""Makes the services reachable for a command, and keeps the tables in step with the code."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

import psycopg
from django.conf import settings
from django.core.management import call_command
from django.db import connection

from apps.runtime.embedded import running_services
from apps.runtime.errors import StartupError
from config.home import Home

_SET_UP_LOCK = 0x64657074


@contextmanager
def available(*, with_tables: bool) -> Iterator[None]:
    with _embedded_servers():
        try:
            _require_reachable()
            # A database that other machines share is only upgraded when someone asks.
            if with_tables and (is_embedded() or is_blank()):
                migrate()
            disconnect()
            yield
        finally:
            disconnect()


def is_embedded() -> bool:
    return "postgres" in settings.EMBEDDED_SERVERS


def is_blank() -> bool:
    return not connection.introspection.table_names()


def migrate() -> None:
    with one_at_a_time():
        try:
            call_command("migrate", "--check", verbosity=0, skip_checks=True)
        except SystemExit:  # Its way of saying that some are not applied.
            call_command("migrate", interactive=False, verbosity=0, skip_checks=True)


@contextmanager
def one_at_a_time() -> Iterator[None]:
    """Make processes that set up one database take turns, on whichever machine they run."""
    with _connect() as holder:
        holder.execute("SELECT pg_advisory_lock(%s)", [_SET_UP_LOCK])
        yield


def pretend_there_is_none() -> None:
    """Keep `makemigrations` from waiting for a server, only to compare its history."""
    connection.settings_dict["ENGINE"] = "django.db.backends.dummy"


def disconnect() -> None:
    """Close the pool too: its sockets and threads must not be carried through a fork."""
    connection.close()
    connection.close_pool()  # type: ignore[attr-defined]


def _embedded_servers() -> AbstractContextManager[None]:
    if not settings.EMBEDDED_SERVERS:
        return nullcontext()
    return running_services(Home(settings.HOME), names=settings.EMBEDDED_SERVERS)


def _connect() -> psycopg.Connection:
    """A connection outside the pool, which would hide why one cannot be made."""
    return psycopg.connect(**connection.get_connection_params(), autocommit=True)


def _require_reachable() -> None:
    try:
        with _connect() as probe:
            found = probe.execute("SELECT 1 FROM pg_available_extensions WHERE name = 'vector'")
            has_pgvector = found.fetchone() is not None
    except psycopg.Error as error:
        hint = f"See the logs in {settings.HOME}" if is_embedded() else "Check DATABASE_URL"
        raise StartupError(f"Cannot reach PostgreSQL. {hint}. {error}") from error
    if not has_pgvector:
        raise StartupError("The PostgreSQL server at DATABASE_URL lacks the pgvector extension.")
