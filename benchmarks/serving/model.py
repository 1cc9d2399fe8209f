"""The scripted model, in a process of its own so that it never holds up a timed client.

Each answer says when the model was called. That times a miss, and proves that a hit was one.
"""

import multiprocessing
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection

from tests.support.model_server import Asked, ModelServer, Say

SLOWLY = "Answer slowly."
SLOW_WORDS = 250
WORDS_A_SECOND = 5
LAST_WORD = "Finished."

_STAMP = re.compile(rb"Called at (\d+\.\d+)")


def called_at(response: bytes) -> float | None:
    """On the machine's monotonic clock. None for an answer that the model did not write."""
    stamp = _STAMP.search(response)
    return float(stamp[1]) if stamp else None


@contextmanager
def running_model() -> Iterator[tuple[str, dict[str, str]]]:
    """Yields its URL, and the settings that make it the product's main and fast model."""
    spawning = multiprocessing.get_context("spawn")
    ours, theirs = spawning.Pipe()
    process = spawning.Process(target=_serve, args=(theirs,), daemon=True)
    process.start()
    theirs.close()
    try:
        yield ours.recv()
    finally:
        ours.close()
        process.join()


def _serve(parent: Connection) -> None:
    with ModelServer(_reply) as server, suppress(EOFError):
        parent.send((f"{server.url}/v1", server.environment()))
        parent.recv()


def _reply(asked: Asked) -> Say:
    stamp = f"Called at {time.monotonic():.6f}"
    if asked.json_schema:
        return Say('{"verdict": "different"}')
    if SLOWLY in asked.system:
        return Say("word " * SLOW_WORDS + LAST_WORD, piece_delay=1 / WORDS_A_SECOND)
    return Say(f"{stamp} {'word ' * 60}")
