"""Makes the services reachable for a command, and keeps the tables in step with the code."""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

import psycopg
from django.conf import settings
from django.core.management import call_command
from django.db import connection

from apps.runtime.embedded import running_services
from apps.runtime.errors import StartupError
from apps.runtime.postgres import external
from apps.runtime.postgres.connections import Connection
from config.home import Home

_SET_UP_LOCK = 0x64657074
_LOCK_POLL_SECONDS = 0.1
_NO_TIME_LIMITS = """
    SELECT set_config(name, '0', true) FROM pg_settings
    WHERE name IN ('idle_in_transaction_session_timeout', 'transaction_timeout')
"""


@contextmanager
def available(*, with_tables: bool, even_if_unusable: bool = False) -> Iterator[None]:
    with _embedded_servers():
        try:
            with _connect() as probe:
                if not (is_embedded() or even_if_unusable):
                    external.require_usable(probe)
                    external.keep_jit_off(probe)
            if with_tables:
                _ensure_tables()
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
        _apply_migrations()


@contextmanager
def one_at_a_time() -> Iterator[None]:
    """Make processes that set up one database take turns, on whichever machine they run.

    The lock lasts for a transaction, since a pooler would hand a session's lock to a stranger.
    Waiters poll: blocked, they could take all of a pooler's sessions from the one at work.
    """
    with _connect() as holder:
        while True:
            with holder.transaction():
                taken = holder.execute("SELECT pg_try_advisory_xact_lock(%s)", [_SET_UP_LOCK])
                if taken.fetchone() == (True,):
                    holder.execute(_NO_TIME_LIMITS)
                    yield
                    return
            time.sleep(_LOCK_POLL_SECONDS)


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


def _ensure_tables() -> None:
    # Under the lock, or a database that another machine has half set up would pass for ready.
    with one_at_a_time():
        # A database that other machines share is only upgraded when someone asks.
        if is_embedded() or is_blank():
            _apply_migrations()


def _apply_migrations() -> None:
    try:
        call_command("migrate", "--check", verbosity=0, skip_checks=True)
    except SystemExit:  # Its way of saying that some are not applied.
        call_command("migrate", interactive=False, verbosity=0, skip_checks=True)


def _connect() -> Connection:
    """A connection outside the pool, which would hide why one cannot be made."""
    try:
        return Connection.connect(**connection.get_connection_params(), autocommit=True)
    except psycopg.Error as error:
        hint = f"See the logs in {settings.HOME}" if is_embedded() else "Check DATABASE_URL"
        raise StartupError(f"Cannot reach PostgreSQL. {hint}. {error}") from error
