"""Runs the program's long-lived commands as child processes, and restarts those that die."""

import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path

from apps.runtime.locks import wait_until

SUPERVISED = "DEPTHAWARE_SUPERVISED"
STOP_SECONDS = 8
RESTART_PAUSE_SECONDS = 5
LOG_BYTES = 20_000_000

_IMPORT_ROOT = Path(__file__).resolve().parents[2]
# Requests are served in parallel, so threads inside numpy and an arena for each only cost memory.
_FRUGAL = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "2"}


class Child:
    """One command of this program, in a process group of its own."""

    def __init__(self, name: str, arguments: Sequence[str], log: Path | None = None) -> None:
        self.name = name
        self.log = log
        self._arguments = arguments
        self.start()

    def start(self) -> None:
        self._started_at = time.monotonic()
        with self.log.open("ab") if self.log else nullcontext() as output:
            # -P keeps a stray config.py in the working folder from shadowing ours.
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "config", *self._arguments],
                env=_child_environment(),
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )

    @property
    def is_alive(self) -> bool:
        return self.process.poll() is None

    @property
    def is_due_for_restart(self) -> bool:
        return not self.is_alive and time.monotonic() - self._started_at > RESTART_PAUSE_SECONDS

    def kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()

    def last_words(self) -> str:
        lines = self.log.read_text(errors="replace").splitlines() if self.log else []
        return f"{' '.join(lines[-1:])} (see {self.log})"

    def trim_log(self) -> None:
        if self.log and self.log.exists() and self.log.stat().st_size > LOG_BYTES:
            shutil.copyfile(self.log, self.log.with_suffix(".old.log"))
            os.truncate(self.log, 0)


@dataclass
class Supervisor:
    children: list[Child] = field(default_factory=list)

    def tend(self) -> list[Child]:
        """Restart the children that died, and return them."""
        dead = [child for child in self.children if child.is_due_for_restart]
        for child in dead:
            child.kill()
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
                child.kill()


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
