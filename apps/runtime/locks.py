"""File locks. The kernel drops one when its last holder dies, so none is ever stale."""

import fcntl
import os
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TextIO


def wait_for_lock(path: Path, *, shared: bool = False) -> TextIO:
    """Take the lock. Closing the returned file releases it."""
    file = path.open("a+")
    fcntl.flock(file, fcntl.LOCK_SH if shared else fcntl.LOCK_EX)
    return file


def try_lock(path: Path) -> TextIO | None:
    file = path.open("a+")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        return None
    return file


def release(lock: TextIO) -> None:
    """Unlike closing, this also works while a forked child still has the file open."""
    fcntl.flock(lock, fcntl.LOCK_UN)
    lock.close()


def is_held(path: Path) -> bool:
    lock = try_lock(path)
    if lock:
        lock.close()
    return lock is None


def name_holder(lock: TextIO, pid: int) -> None:
    note_pid(Path(lock.name), pid)


def note_pid(path: Path, pid: int) -> None:
    """Over the last one, which takes no new room. A full disk must not stop a restart."""
    with suppress(OSError), path.open("r+b" if path.exists() else "wb", buffering=0) as file:
        file.write(str(pid).encode())
        file.truncate()


def stop_holder(path: Path, stop_signal: signal.Signals, *, patience: float) -> None:
    """End the process named in a held lock. Kill its group if it outlasts our patience."""
    if not is_held(path) or not (pid := path.read_text()):
        return
    with suppress(ProcessLookupError):
        os.kill(int(pid), stop_signal)
    if not wait_until(lambda: not is_held(path), patience):
        with suppress(ProcessLookupError):
            os.killpg(int(pid), signal.SIGKILL)
        wait_until(lambda: not is_held(path), patience)


def wait_until(condition: Callable[[], object], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True
