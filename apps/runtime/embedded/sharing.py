"""Lets commands share a home's servers: the first starts them, and the last stops them."""

import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from apps.runtime import locks
from apps.runtime.embedded import keeper
from apps.runtime.embedded.binaries import installed_programs
from apps.runtime.embedded.servers import SERVERS, STOP_SECONDS
from apps.runtime.errors import StartupError
from config.home import Home

_IMPORT_ROOT = Path(__file__).resolve().parents[3]


@contextmanager
def running_services(
    home: Home, durable: bool = True, names: Sequence[str] = tuple(SERVERS)
) -> Iterator[None]:
    """Have the named servers running inside the block. Without `durable`, a crash loses data."""
    with locks.wait_for_lock(keeper.turn_lock(home)):
        membership = locks.wait_for_lock(keeper.users_lock(home), shared=True)
    try:
        ensure_keeper(home, durable, names)
        yield
    finally:
        _leave(home, membership)


def _leave(home: Home, membership: TextIO) -> None:
    with locks.wait_for_lock(keeper.turn_lock(home)):
        locks.release(membership)
        if not locks.is_held(keeper.users_lock(home)):
            locks.stop_holder(keeper.keeper_lock(home), signal.SIGTERM, patience=3 * STOP_SECONDS)


def ensure_keeper(home: Home, durable: bool, names: Sequence[str]) -> None:
    with locks.wait_for_lock(keeper.turn_lock(home)):
        if not (lock := locks.try_lock(keeper.keeper_lock(home))):
            return
        with lock:
            process = _spawn_keeper(home, durable, names, lock.fileno())
            locks.name_holder(lock, process.pid)
        assert process.stdout
        with process.stdout as output:
            report = output.readline().strip()
    if report != keeper.READY:
        raise StartupError(report or f"The database did not start; see {home.folder('logs')}.")


def _spawn_keeper(
    home: Home, durable: bool, names: Sequence[str], lock: int
) -> subprocess.Popen[str]:
    arguments = [home.path, installed_programs(), "durable" if durable else "fast", *names]
    with (home.folder("logs") / "keeper.log").open("a") as log:
        return subprocess.Popen(
            [sys.executable, "-m", "apps.runtime.embedded", *map(str, arguments)],
            cwd=_IMPORT_ROOT,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=log,
            text=True,
            pass_fds=[lock],
            start_new_session=True,
        )
