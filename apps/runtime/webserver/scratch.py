"""Where the web processes keep their passing files: off the disk, for the small ones they share.

The metrics are mapped into memory, and writing to a mapped file on a full disk kills the process.
"""

import hashlib
import os
import shutil
import socket
import tempfile
from contextlib import suppress
from pathlib import Path

from apps.runtime.monitoring.metrics import has_room
from config.home import Home

_IN_MEMORY = Path("/dev/shm")


def fresh_folder(home: Home, port: int) -> Path | None:
    """The same at each start, so that a killed server's is cleared. None if there is no room."""
    name = f"{socket.gethostname()}-{port}"  # Containers may share a home.
    digest = hashlib.sha256(os.fsencode(home.path / name)).hexdigest()[:16]
    for root, below in ((_IN_MEMORY, f"depthaware-{digest}"), (home.path, f"metrics/{name}")):
        shutil.rmtree(folder := root / below, ignore_errors=True)
        if has_room(root):
            with suppress(OSError):
                folder.mkdir(mode=0o700, parents=True)
                return folder
    return None


def choose_temporary_folder() -> None:
    """Python tries each folder with a write, so on a full disk it would say that there is none."""
    try:
        tempfile.gettempdir()
    except FileNotFoundError:
        tempfile.tempdir = os.environ.get("TMPDIR", "/tmp")
