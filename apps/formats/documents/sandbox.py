"""Reads a file in a child process, so that no file can hang, exhaust or crash a worker."""

import json
import math
import os
import resource
import signal
import subprocess
import sys
from contextlib import redirect_stdout, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from apps.core.errors import AppError
from apps.formats.documents import file_types
from apps.formats.documents.extract import extract, out_of_memory
from apps.formats.documents.types import Block, Extracted, Kind, Limits, Unreadable

# Starting a process costs more than indexing a note, and small plain files cannot do harm.
_LARGEST_READ_IN_PROCESS = 1024 * 1024
_PROJECT = Path(__file__).resolve().parents[3]
# The child parses strangers' files, so it is given no keys or passwords.
_INHERITED = ("PATH", "HOME", "TMPDIR", "LANG", "LD_LIBRARY_PATH", "PYTHONHOME")


def extract_bounded(content: bytes, extension: str, limits: Limits) -> Extracted:
    if len(content) <= _LARGEST_READ_IN_PROCESS and file_types.is_plain(content, extension):
        return extract(content, extension, limits)
    reply = _ask_child(content, extension, limits)
    if "error" in reply:
        raise Unreadable(reply["error"], code=reply.get("code"))
    blocks = [Block(**block | {"kind": Kind(block["kind"])}) for block in reply["blocks"]]
    return Extracted(**reply | {"blocks": blocks})


def _ask_child(content: bytes, extension: str, limits: Limits) -> Any:
    command = [sys.executable, "-P", "-m", __name__, extension, json.dumps(asdict(limits))]
    try:
        child = subprocess.run(
            command,
            input=content,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            timeout=limits.seconds,
            env=_child_environment(),
            # Ctrl-C is for the parent, and must not be mistaken for a crash of the reader.
            start_new_session=True,
        )
        return json.loads(child.stdout)
    except subprocess.TimeoutExpired as error:
        message = f"Reading the file went over the time limit of {limits.seconds:g} seconds."
        raise Unreadable(message) from error
    except ValueError as error:
        message = f"The file is damaged, or over the memory limit of {limits.memory_mb:,} MB."
        raise Unreadable(message) from error


def _child_environment() -> dict[str, str]:
    inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    paths = filter(None, [str(_PROJECT), os.environ.get("PYTHONPATH")])
    return {**inherited, "PYTHONPATH": os.pathsep.join(paths), "OPENBLAS_NUM_THREADS": "1"}


def _serve(extension: str, limits: Limits) -> str:
    _restrict(limits)
    try:
        with redirect_stdout(sys.stderr):
            return json.dumps(asdict(extract(sys.stdin.buffer.read(), extension, limits)))
    except MemoryError:
        return json.dumps({"error": out_of_memory(limits).message})
    except AppError as error:
        return json.dumps({"error": error.message, "code": error.code})


def _restrict(limits: Limits) -> None:
    # The alarm ends a child whose parent was killed and so cannot.
    signal.alarm(math.ceil(limits.seconds) + 5)
    sys.setrecursionlimit(10_000)
    for kind, most in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_DATA, limits.memory_mb << 20)):
        with suppress(ValueError):  # macOS refuses a limit on memory.
            resource.setrlimit(kind, (most, most))


if __name__ == "__main__":
    sys.stdout.write(_serve(sys.argv[1], Limits(**json.loads(sys.argv[2]))))
