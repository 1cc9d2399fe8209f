"""Runs the program's long-lived commands as child processes, and restarts those that die."""

import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from apps.runtime.locks import wait_until
from config.home import Home

SUPERVISED = "DEPTHAWARE_SUPERVISED"
STOP_SECONDS = 8
RESTART_PAUSE_SECONDS = 5
LOG_BYTES = 20_000_000

_IMPORT_ROOT = Path(__file__).resolve().parents[2]
# Requests are served in parallel, so threads inside numpy and an arena for each only cost memory.
_FRUGAL = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "2"}


def spawn(arguments: Sequence[str], output: BinaryIO | None = None) -> subprocess.Popen[bytes]:
    """Run one of this program's commands in a process group of its own."""
    return subprocess.Popen(
        # -P keeps a stray config.py in the working folder from shadowing ours.
        [sys.executable, "-P", "-m", "config", *arguments],
        env=_child_environment(),
        stdin=subprocess.PIPE,
        stdout=output,
        stderr=output,
        start_new_session=True,
    )


def kill(process: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    process.communicate()


class Child:
    def __init__(self, home: Home, name: str, arguments: Sequence[str]) -> None:
        self.name = name
        self.log = home.folder("logs") / f"{name}.log"
        self._pid_file = home.folder("run") / f"{name}.pid"
        self._arguments = arguments
        self.start()

    def start(self) -> None:
        self._started_at = time.monotonic()
        with self.log.open("ab") as output:
            self.process = spawn(self._arguments, output)
        self._pid_file.write_text(str(self.process.pid))

    @property
    def is_alive(self) -> bool:
        return self.process.poll() is None

    @property
    def is_due_for_restart(self) -> bool:
        return not self.is_alive and time.monotonic() - self._started_at > RESTART_PAUSE_SECONDS

    def last_words(self) -> str:
        lines = self.log.read_text(errors="replace").splitlines()
        return f"{' '.join(lines[-1:])} (see {self.log})"

    def trim_log(self) -> None:
        if self.log.exists() and self.log.stat().st_size > LOG_BYTES:
            shutil.copyfile(self.log, self.log.with_suffix(".old.log"))
            os.truncate(self.log, 0)


@dataclass
class Supervisor:
    children: list[Child] = field(default_factory=list)

    def tend(self) -> list[Child]:
        """Restart the children that died, and return them."""
        dead = [child for child in self.children if child.is_due_for_restart]
        for child in dead:
            kill(child.process)
            child.start()
        for child in self.children:
            child.trim_log()
        return dead

    def close(self) -> None:
        for child in self.children:
            child.process.terminate()
        try:
            wait_until(lambda: not any(child.is_alive for child in self.children), STOP_SECONDS)
        finally:
            for child in self.children:
                kill(child.process)


def end_with_supervisor() -> None:
    """Called in a child. Its input closes when the supervisor dies, even by SIGKILL."""

    def wait_then_end() -> None:
        os.read(0, 1)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=wait_then_end, name="lifeline", daemon=True).start()


def _child_environment() -> dict[str, str]:
    environment = {**_FRUGAL, **os.environ, SUPERVISED: "1"}
    if (_IMPORT_ROOT / "manage.py").exists():  # A checkout need not be installed.
        paths = [str(_IMPORT_ROOT), environment.get("PYTHONPATH")]
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    return environment
