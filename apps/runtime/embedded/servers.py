"""How each server is started, probed and stopped.

A server works in its own private folder, where its only socket is. It inherits a lock, so
the lock is held exactly as long as any of its processes lives.
"""

import os
import pwd
import shutil
import signal
import socket
import subprocess
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, TextIO

from apps.core import disk
from apps.runtime import locks
from apps.runtime.errors import StartupError
from config.home import Home

STOP_SECONDS = 20


@dataclass(frozen=True)
class Server(ABC):
    name: ClassVar[str]
    stop_signal: ClassVar[signal.Signals]

    home: Home
    programs: Path
    durable: bool

    @abstractmethod
    def launch(self, lock: TextIO) -> subprocess.Popen[bytes]:
        """Start the server. None of its processes is alive, since we hold its lock."""

    @abstractmethod
    def is_ready(self) -> bool: ...

    def tend(self) -> None:  # noqa: B027
        """Called several times a second while the keeper lives."""

    @property
    def folder(self) -> Path:
        return self.home.folder(self.name)

    @property
    def log(self) -> Path:
        return self.home.folder("logs") / f"{self.name}.log"

    @property
    def lock(self) -> Path:
        return self.home.folder("run") / f"{self.name}.lock"

    def start(self) -> subprocess.Popen[bytes]:
        self.stop()
        with locks.wait_for_lock(self.lock) as lock:
            return self.launch(lock)

    def stop(self) -> None:
        locks.stop_holder(self.lock, self.stop_signal, patience=STOP_SECONDS)

    def failure(self) -> StartupError:
        lines = self.log.read_text(errors="replace").strip().splitlines()
        return StartupError(f"{self.name} did not start: {' '.join(lines[-2:])} (see {self.log})")

    def _spawn(self, command: list[str], lock: TextIO) -> subprocess.Popen[bytes]:
        account = _account_for(self.folder) if os.geteuid() == 0 else None
        with self.log.open("ab") as log:
            process = subprocess.Popen(
                command,
                cwd=self.folder,
                env={"PATH": os.defpath, "LC_ALL": "C"},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[lock.fileno()],
                start_new_session=True,
                user=account.pw_uid if account else None,
                group=account.pw_gid if account else None,
                extra_groups=[] if account else None,
            )
        locks.name_holder(lock, process.pid)
        return process


class Postgres(Server):
    name = "postgres"
    stop_signal = signal.SIGINT  # A fast shutdown: it does not wait for clients to leave.

    def launch(self, lock: TextIO) -> subprocess.Popen[bytes]:
        disk.make_room_to_start(self.home.path)
        if self._is_unfinished():
            self._initialise(lock)
        # Left by a killed server, these name a process id that may since have been reused.
        for leftover in ("postmaster.pid", ".s.PGSQL.5432.lock"):
            (self.folder / leftover).unlink(missing_ok=True)
        options = [f"--{name}={value}" for name, value in self._settings().items()]
        return self._spawn([str(self.programs / "postgres"), "-D", self._data(), *options], lock)

    def is_ready(self) -> bool:
        try:
            return (self.folder / "postmaster.pid").read_text().split()[-1:] == ["ready"]
        except FileNotFoundError:
            return False

    def tend(self) -> None:
        if self.durable:
            disk.tend_reserve(self.home.path)

    def _data(self) -> str:
        # Root enters the folder before it drops its rights. This name for the working folder
        # lets the server use it even when the folders above are closed to the server's user.
        here = Path("/proc/self/cwd")
        return str(here if os.geteuid() == 0 and here.exists() else self.folder)

    def _is_unfinished(self) -> bool:
        return self._unfinished_mark().exists() or not any(self.folder.iterdir())

    def _unfinished_mark(self) -> Path:
        return self.home.path / "postgres.unfinished"

    def _initialise(self, lock: TextIO) -> None:
        self._unfinished_mark().touch()
        shutil.rmtree(self.folder)
        command = [
            *(str(self.programs / "initdb"), "-D", self._data(), "--username=depthaware"),
            *("--auth-local=trust", "--auth-host=reject", "--encoding=UTF8"),
            *("--locale-provider=builtin", "--builtin-locale=C.UTF-8"),
            *([] if self.durable else ["--no-sync"]),
        ]
        if self._spawn(command, lock).wait() != 0:
            raise self.failure()
        self._unfinished_mark().unlink()

    def _settings(self) -> dict[str, str]:
        safety = "on" if self.durable else "off"
        return {
            "listen_addresses": "",
            "unix_socket_directories": ".",
            "unix_socket_permissions": "0700",
            "timezone": "UTC",
            "jit": "off",
            "io_method": "sync",
            "random_page_cost": "1.1",
            # Failed statements and their details can quote what users wrote.
            "log_min_error_statement": "panic",
            "log_error_verbosity": "terse",
            "log_checkpoints": "off",
            "fsync": safety,
            "full_page_writes": safety,
            "synchronous_commit": safety,
        }


class Redis(Server):
    name = "redis"
    stop_signal = signal.SIGTERM

    def launch(self, lock: TextIO) -> subprocess.Popen[bytes]:
        command = [
            *(str(self.programs / "redis-server"), "--port", "0"),
            *("--unixsocket", "redis.sock", "--unixsocketperm", "700"),
            # Only queued tasks are worth a snapshot, so a failed one must not stop writes.
            *("--save", "300 1" if self.durable else "", "--stop-writes-on-bgsave-error", "no"),
            *("--shutdown-on-sigterm", "force", "--loglevel", "warning"),
        ]
        return self._spawn(command, lock)

    def is_ready(self) -> bool:
        with socket.socket(socket.AF_UNIX) as client:
            client.settimeout(1)
            try:
                client.connect(str(self.home.redis_socket()))
                client.sendall(b"PING\r\n")
                return client.recv(16).startswith(b"+PONG")
            except OSError:
                return False


SERVERS: dict[str, type[Server]] = {Postgres.name: Postgres, Redis.name: Redis}


def _account_for(folder: Path) -> pwd.struct_passwd:
    """Whom root runs a server as: the folder's owner, after giving a folder of root's away."""
    if folder.stat().st_uid == 0:
        nobody = pwd.getpwnam("nobody")
        for path in (*folder.rglob("*"), folder):
            os.chown(path, nobody.pw_uid, nobody.pw_gid, follow_symlinks=False)
    return pwd.getpwuid(folder.stat().st_uid)
