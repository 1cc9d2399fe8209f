"""Starts, freezes and caps processes. Every id given here belongs to one that a test started."""

import copy
import os
import re
import resource
import signal
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.resilience.client import wait_until_healthy
from tests.support.live import MANAGE, free_port

_STOP_SECONDS = 20


@contextmanager
def running(command, log, *, stop_signal=signal.SIGTERM, **options):
    with log.open("a") as output:
        process = subprocess.Popen(
            list(map(str, command)),
            cwd=log.parent,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
            **options,
        )
    try:
        yield process
    finally:
        process.send_signal(stop_signal)
        try:
            process.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def running_command(install, *arguments):
    log = install.folder / f"{arguments[0]}.log"
    return running([*MANAGE, *arguments], log, env=install.environment)


@contextmanager
def another_web(live, environment):
    """A second web server on the same home, with these settings added."""
    server = copy.copy(live)
    server.port, server.environment = free_port(), live.environment | environment
    server.url = f"http://127.0.0.1:{server.port}"
    with running_command(server, "web", "--port", server.port) as server.process:
        wait_until_healthy(server.url)
        yield server


@contextmanager
def frozen(pid):
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


def children(pid):
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(child) for each in lists for child in each.read_text().split()]


@contextmanager
def memory_capped(pids, *, spare_mb):
    """Each process can allocate only so much more than it holds now."""
    before = {pid: resource.prlimit(pid, resource.RLIMIT_DATA) for pid in pids}
    try:
        for pid, (_, hard) in before.items():
            held_kb = int(re.search(r"VmData:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1])
            resource.prlimit(pid, resource.RLIMIT_DATA, ((held_kb << 10) + (spare_mb << 20), hard))
        yield
    finally:
        for pid, limits in before.items():
            with suppress(ProcessLookupError):
                resource.prlimit(pid, resource.RLIMIT_DATA, limits)
