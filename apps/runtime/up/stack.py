"""Everything that `up` runs, in the order in which it starts."""

import time
from collections.abc import Callable
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from typing import NoReturn, TextIO

from django.conf import settings

from apps.core import disk
from apps.providers import registry
from apps.runtime import database, locks, workers
from apps.runtime.embedded.sharing import ensure_keeper
from apps.runtime.errors import StartupError
from apps.runtime.up.supervisor import Child, Supervisor, kill, spawn
from apps.runtime.up.welcome import welcome
from apps.runtime.webserver.addresses import Address
from config.home import Home

_START_SECONDS = 180


def run_stack(home: Home, address: Address, *, say: Callable[[str], None]) -> NoReturn:
    """Runs until it is interrupted, and then stops what it started."""
    with sole_run(home):
        address.require_free()
        say(f"Starting depthaware in {home.path}")
        with database.available(with_tables=False), closing(Supervisor()) as supervisor:
            _prepare()
            for name, arguments in _commands(address).items():
                supervisor.children.append(Child(home, name, arguments))
            _wait_until_serving(supervisor, address)
            if registry.is_verifier_due():
                fetch = ["fetch_verifier", "--keep-trying"]
                supervisor.children.append(Child(home, "verifier", fetch, may_finish=True))
            say(welcome(home, address))
            _watch(home, supervisor, say)


def sole_run(home: Home) -> TextIO:
    path = home.folder("run") / "up.lock"
    # The children of a run that was killed a moment ago may still hold it.
    locks.wait_until(lambda: not locks.is_held(path), 2)
    if lock := locks.try_lock(path):
        return lock
    raise StartupError(
        f"Already running in {home.path}. Stop that run first, or set another DEPTHAWARE_HOME."
    )


def _prepare() -> None:
    # In a process of its own, so that the embedder's memory is given back afterwards.
    process = spawn(["prepare", "--without-verifier"])
    try:
        process.join()
        if process.exitcode != 0:
            raise StartupError("Set-up did not finish. Mend the cause above and start again.")
    finally:
        kill(process)


def _commands(address: Address) -> dict[str, list[str]]:
    return {
        "web": ["web", "--host", address.host, "--port", str(address.port)],
        **{f"worker-{queue}": ["worker", queue] for queue in workers.QUEUES},
        "beat": ["beat"],
    }


def _wait_until_serving(supervisor: Supervisor, address: Address) -> None:
    deadline = time.monotonic() + _START_SECONDS
    while not _responds(address.local):
        for child in supervisor.children:
            if not child.is_alive:
                raise StartupError(f"The {child.name} process did not start: {child.last_words()}")
        if time.monotonic() > deadline:
            raise StartupError(f"The web server did not answer within {_START_SECONDS} seconds.")
        time.sleep(0.1)


def _watch(home: Home, supervisor: Supervisor, say: Callable[[str], None]) -> NoReturn:
    database.disconnect()
    while True:
        time.sleep(0.5)
        if settings.EMBEDDED_SERVERS:
            _ensure_keeper(home)
        for child in supervisor.tend():
            say(f"The {child.name} process ended and was restarted; see {child.log}")


def _ensure_keeper(home: Home) -> None:
    try:
        ensure_keeper(home, True, settings.EMBEDDED_SERVERS)
    except (StartupError, OSError):
        # Worth trying again, since it mends itself once space is freed.
        if not disk.is_full(home.path):
            raise


def _responds(address: Address) -> bool:
    with closing(HTTPConnection(address.host, address.port, timeout=30)) as connection:
        try:
            connection.request("GET", "/healthz")
            connection.getresponse().read()
        except (OSError, HTTPException):
            return False
    return True
