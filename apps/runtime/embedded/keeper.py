"""The small detached process that owns a home's servers.

It restarts one that dies, and stops them when the last user's lock is gone, however that
user ended. Whoever starts it reads one line from it: "ready", or why not.
"""

import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TextIO

from apps.runtime import locks
from apps.runtime.embedded.servers import SERVERS, Server
from apps.runtime.errors import StartupError
from config.home import Home

READY = "ready"
START_SECONDS = 300  # Crash recovery of a large database takes its time.


def users_lock(home: Home) -> Path:
    """Shared by every process that needs the servers."""
    return home.folder("run") / "users.lock"


def keeper_lock(home: Home) -> Path:
    """Held for the keeper's life."""
    return home.folder("run") / "keeper.lock"


def turn_lock(home: Home) -> Path:
    """Held to join, leave, start or stop, so that these never overlap."""
    return home.folder("run") / "turn.lock"


def keep(home: Home, servers: list[Server]) -> None:
    with ExitStack() as on_exit:
        for server in servers:
            on_exit.callback(server.stop)
        running = {server: _start(server) for server in servers}
        _report(READY)
        while not (turn := _turn_to_stop(home)):
            time.sleep(0.2)
            for server in servers:
                server.tend()
            _restart_dead(running)
        with turn:
            on_exit.close()
            # A newcomer waits for the turn, and must then find that there is no keeper.
            keeper_lock(home).unlink(missing_ok=True)


def _turn_to_stop(home: Home) -> TextIO | None:
    turn = locks.try_lock(turn_lock(home))
    if turn and locks.is_held(users_lock(home)):
        turn.close()
        return None
    return turn


def _start(server: Server) -> subprocess.Popen[bytes]:
    process = server.start()
    locks.wait_until(lambda: process.poll() is not None or server.is_ready(), START_SECONDS)
    if process.poll() is not None or not server.is_ready():
        raise server.failure()
    return process


def _restart_dead(running: dict[Server, subprocess.Popen[bytes]]) -> None:
    for server, process in running.items():
        if process.poll() is not None:
            time.sleep(1)
            with suppress(StartupError, OSError):  # The cause is in its log, and we try again.
                running[server] = _start(server)


def _report(line: str) -> None:
    with suppress(BrokenPipeError):
        os.write(sys.stdout.fileno(), f"{line}\n".encode())


def main(home_path: str, programs: str, durability: str, *names: str) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    home = Home(Path(home_path))
    try:
        keep(home, [SERVERS[name](home, Path(programs), durability == "durable") for name in names])
    except (StartupError, OSError) as error:
        _report(str(error))
