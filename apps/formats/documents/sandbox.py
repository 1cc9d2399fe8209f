"""Reads a file in a child process, so that no file can hang, exhaust or crash a worker.

The child writes its facts and then a line for each block into a file with no name. Neither side
need hold the whole text, and a crash leaves nothing behind.
"""

import json
import math
import os
import resource
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from apps.core.errors import AppError, Unavailable
from apps.formats.documents import file_types, pieces
from apps.formats.documents.extract import extract, out_of_memory
from apps.formats.documents.streaming import Stream, stream
from apps.formats.documents.types import Block, Extracted, Limits, Unreadable

# Starting a process costs more than indexing a note, and small plain files cannot do harm.
LARGEST_READ_IN_PROCESS = 1024 * 1024
_PROJECT = Path(__file__).resolve().parents[3]
# The child parses strangers' files, so it is given no keys or passwords.
_INHERITED = ("PATH", "HOME", "TMPDIR", "LANG", "LD_LIBRARY_PATH", "PYTHONHOME")


class TakesLonger(Exception):
    """Than the caller would wait. Nothing is known to be wrong with the file."""


def extract_bounded(content: bytes, extension: str, limits: Limits) -> Extracted:
    if is_harmless(content, extension):
        return extract(content, extension, limits)
    with TemporaryFile() as file:
        file.write(content)
        with stream_bounded(file, extension, limits) as found:
            return replace(found.facts, blocks=pieces.rejoined(found.blocks))


def is_harmless(content: bytes, extension: str) -> bool:
    return len(content) <= LARGEST_READ_IN_PROCESS and file_types.is_plain(content, extension)


@contextmanager
def stream_bounded(
    file: IO[bytes], extension: str, limits: Limits, *, patience: float = math.inf
) -> Iterator[Stream]:
    """`file` is on disk. It has been read to its end, with no error, when the stream is given."""
    with TemporaryFile() as reply:
        _ask_child(file, reply, extension, limits, patience)
        reply.seek(0)
        facts = json.loads(reply.readline())
        if "error" in facts:
            raise Unreadable(facts["error"], code=facts.get("code"))
        yield Stream(Extracted(**facts), (Block.from_json(json.loads(line)) for line in reply))


def _ask_child(
    file: IO[bytes], reply: IO[bytes], extension: str, limits: Limits, patience: float
) -> None:
    command = [sys.executable, "-P", "-m", __name__, extension, json.dumps(asdict(limits))]
    file.flush()
    try:
        subprocess.run(
            command,
            stdin=file,
            stdout=reply,
            stderr=subprocess.DEVNULL,
            timeout=min(limits.seconds, patience),
            check=True,
            env=_child_environment(),
            # Ctrl-C is for the parent, and must not be mistaken for a crash of the reader.
            start_new_session=True,
        )
    except subprocess.TimeoutExpired as error:
        if patience < limits.seconds:
            raise TakesLonger from error
        message = f"Reading the file went over the time limit of {limits.seconds:g} seconds."
        raise Unreadable(message) from error
    except subprocess.CalledProcessError as error:
        if error.returncode == os.EX_IOERR:
            raise Unavailable("The temporary folder has no room for the file's text.") from error
        message = f"The file is damaged, or over the memory limit of {limits.memory_mb:,} MB."
        raise Unreadable(message) from error


def _child_environment() -> dict[str, str]:
    inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    paths = filter(None, [str(_PROJECT), os.environ.get("PYTHONPATH")])
    return {**inherited, "PYTHONPATH": os.pathsep.join(paths), "OPENBLAS_NUM_THREADS": "1"}


def _serve(extension: str, limits: Limits, reply: IO[str]) -> None:
    _restrict(limits)
    try:
        found = stream(sys.stdin.buffer, extension, limits)
        print(json.dumps(asdict(found.facts)), file=reply)
        reply.writelines(f"{json.dumps(vars(block))}\n" for block in found.blocks)
        return
    except MemoryError:
        failure = {"error": out_of_memory(limits).message}
    except AppError as error:
        failure = {"error": error.message, "code": error.code}
    reply.seek(0)
    reply.truncate()
    print(json.dumps(failure), file=reply)


def _restrict(limits: Limits) -> None:
    # The alarm ends a child whose parent was killed and so cannot.
    signal.alarm(math.ceil(limits.seconds) + 5)
    sys.setrecursionlimit(10_000)
    for kind, most in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_DATA, limits.memory_mb << 20)):
        with suppress(ValueError):  # macOS refuses a limit on memory.
            resource.setrlimit(kind, (most, most))


def _main(extension: str, limits: str) -> int:
    try:
        with open(sys.stdout.fileno(), "w", closefd=False) as reply, redirect_stdout(sys.stderr):
            _serve(extension, Limits(**json.loads(limits)), reply)
    except OSError:
        return os.EX_IOERR
    return os.EX_OK


if __name__ == "__main__":
    sys.exit(_main(*sys.argv[1:]))
