"""Runs commands as child processes, and restarts those that die.

Children are forked, so they start at once and share the memory of what is already imported.
"""

import gc
import multiprocessing
import os
import shutil
import signal
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing.process import BaseProcess
from pathlib import Path

from django.core.management import execute_from_command_line

from apps.runtime import database
from apps.runtime.errors import failures_in_one_line
from apps.runtime.locks import note_pid, wait_until
from config.home import Home

STOP_SECONDS = 8
RESTART_PAUSE_SECONDS = 5
LOG_BYTES = 20_000_000


def spawn(arguments: Sequence[str], log: Path | None = None) -> BaseProcess:
    """Run one of this program's commands in a process group of its own."""
    database.disconnect()
    gc.freeze()  # A collection would write to every shared page.
    forking = multiprocessing.get_context("fork")
    process = forking.Process(target=_run, args=(arguments, log, os.getpid()))
    process.start()
    return process


def kill(process: BaseProcess) -> None:
    assert process.pid
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.join()


class Child:
    def __init__(
        self, home: Home, name: str, arguments: Sequence[str], *, may_finish: bool = False
    ) -> None:
        self.name = name
        self.log = home.folder("logs") / f"{name}.log"
        self._pid_file = home.folder("run") / f"{name}.pid"
        self._arguments = arguments
        self._may_finish = may_finish
        self.start()

    def start(self) -> None:
        self._started_at = time.monotonic()
        self.process = spawn(self._arguments, self.log)
        assert self.process.pid
        note_pid(self._pid_file, self.process.pid)

    @property
    def is_alive(self) -> bool:
        return self.process.is_alive()

    @property
    def has_finished(self) -> bool:
        return self._may_finish and self.process.exitcode == 0

    def forget(self) -> None:
        self._pid_file.unlink(missing_ok=True)

    @property
    def is_due_for_restart(self) -> bool:
        has_died = not (self.is_alive or self.has_finished)
        return has_died and time.monotonic() - self._started_at > RESTART_PAUSE_SECONDS

    def last_words(self) -> str:
        lines = self.log.read_text(errors="replace").splitlines()
        return f"{' '.join(lines[-1:])} (see {self.log})"

    def trim_log(self) -> None:
        if self.log.exists() and self.log.stat().st_size > LOG_BYTES:
            with suppress(OSError):  # On a full disk, the room matters more than the copy.
                shutil.copyfile(self.log, self.log.with_suffix(".old.log"))
            os.truncate(self.log, 0)


@dataclass
class Supervisor:
    children: list[Child] = field(default_factory=list)

    def tend(self) -> list[Child]:
        """Restart the children that died, and return them."""
        for child in [child for child in self.children if child.has_finished]:
            # Its id may soon be another process's.
            child.forget()
            self.children.remove(child)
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
        wait_until(lambda: not any(child.is_alive for child in self.children), STOP_SECONDS)
        for child in self.children:
            kill(child.process)


def _run(arguments: Sequence[str], log: Path | None, parent: int) -> None:
    os.setsid()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with, args=[parent], name="lifeline", daemon=True).start()
    if log:
        with log.open("ab") as file:
            os.dup2(file.fileno(), sys.stdout.fileno())
            os.dup2(file.fileno(), sys.stderr.fileno())
    with failures_in_one_line():
        execute_from_command_line(["depthaware", *arguments])


def _end_with(parent: int) -> None:
    """Even a supervisor that was killed outright leaves no process holding the port."""
    while os.getppid() == parent:
        time.sleep(0.25)
    os.killpg(0, signal.SIGKILL)
