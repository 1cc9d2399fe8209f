"""Where an installation keeps its files. Free of Django, so that it can be read before settings."""

import errno
import hashlib
import os
import re
import secrets
import stat
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

# Systems allow 104 to 108 bytes for a socket's path, and ours add 23 to the folder's.
# Other characters would need escaping in a URL, and libpq reads a comma as a list of hosts.
_FIT_FOR_SOCKETS = re.compile(r"[A-Za-z0-9_./-]{1,80}")


@dataclass(frozen=True)
class Home:
    path: Path

    @classmethod
    def from_environment(cls) -> "Home":
        chosen = os.environ.get("DEPTHAWARE_HOME", "").strip()
        return cls(Path(chosen).expanduser().resolve()) if chosen else cls.default()

    @classmethod
    def default(cls) -> "Home":
        data = os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share"
        return cls(Path(data, "depthaware").resolve())

    @property
    def uploads(self) -> Path:
        return self.path / "uploads"

    @property
    def secret_key_file(self) -> Path:
        return self.path / "secret_key"

    def folder(self, name: str) -> Path:
        """A private folder in the home, made on first use."""
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder = self.path / name
        folder.mkdir(mode=0o700, exist_ok=True)
        return folder

    def prepare(self) -> None:
        """Make the folder and its secret key, unless they exist."""
        self.folder("run")
        if not self.secret_key_file.exists():
            self._write_secret_key()
        self._short_path()

    def secret_key(self) -> str:
        return self.secret_key_file.read_text().strip()

    def postgres_socket_folder(self) -> Path:
        return self._short_path() / "postgres"

    def redis_socket(self) -> Path:
        return self._short_path() / "redis" / "redis.sock"

    def _write_secret_key(self) -> None:
        with tempfile.NamedTemporaryFile("w", dir=self.path) as draft:
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            with suppress(FileExistsError):  # Another process was first, and its key stands.
                os.link(draft.name, self.secret_key_file)

    def _short_path(self) -> Path:
        """The home, or a short link to it when its own path will not do for a socket."""
        if _FIT_FOR_SOCKETS.fullmatch(str(self.path)):
            return self.path
        link = _links_folder() / hashlib.sha256(os.fsencode(self.path)).hexdigest()[:16]
        with suppress(FileExistsError):
            link.symlink_to(self.path)
        return link


def _links_folder() -> Path:
    # Not TMPDIR: that can be long, and can differ between two terminals.
    folder = Path(f"/tmp/depthaware-{os.geteuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.geteuid():
        raise PermissionError(errno.EPERM, "it belongs to another user", str(folder))
    return folder
