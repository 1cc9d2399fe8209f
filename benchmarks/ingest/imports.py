"""Large imports of several shapes, sent to a live installation."""

import random
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count, cycle
from typing import Any

from tests.resilience.client import Client

MB = 1024 * 1024
_POLL_SECONDS = 0.005


def prose(paragraphs: Sequence[str], size: int) -> bytes:
    return _filled((f"{number}. {text}\n\n" for number, text in enumerate(cycle(paragraphs))), size)


def table(paragraphs: Sequence[str], size: int) -> bytes:
    words, chance = [it for it in " ".join(paragraphs).split() if it.isalpha()], random.Random(0)
    rows = (
        f"ORD-{number:07},{' '.join(chance.choices(words, k=4))},{chance.randrange(10**5) / 100}\n"
        for number in count()
    )
    return b"order,item,amount\n" + _filled(rows, size)


def upload(client: Client, name: str, content: bytes) -> str:
    """The new document's path."""
    reply = client.post("documents", files={"file": (name, content)}).raise_for_status()
    return f"documents/{reply.json()['id']}"


def watch(client: Client, path: str, until: Callable[[dict[str, Any]], object]) -> None:
    while not until(document := client.get(path).json()):
        if document["status"] == "failed":
            raise SystemExit(f"{document['title']} failed: {document['error']}")
        time.sleep(_POLL_SECONDS)


@contextmanager
def one_file(client: Client, name: str, content: bytes) -> Iterator[None]:
    path = upload(client, name, content)
    watch(client, path, lambda it: it["status"] != "pending")
    yield
    if client.get(path).json()["status"] == "ready":
        raise SystemExit(f"{name} was ready before the measurement ended.")
    client.delete(path).raise_for_status()


@contextmanager
def many_files(client: Client, paragraphs: Sequence[str], head_start: int) -> Iterator[None]:
    """Uploads go on throughout, faster than they can be indexed."""
    paths: list[str] = []
    done = threading.Event()

    def send() -> None:
        for number in count():
            first = number * 10 % len(paragraphs)
            paths.append(client.add(f"Paper {number}", "\n\n".join(paragraphs[first : first + 10])))
            if done.is_set():
                return

    sender = threading.Thread(target=send)
    sender.start()
    while len(paths) < head_start and sender.is_alive():
        time.sleep(0.1)
    try:
        yield
    finally:
        done.set()
        sender.join()
    for path in reversed(paths):
        client.delete(path).raise_for_status()


def _filled(lines: Iterator[str], size: int) -> bytes:
    content = bytearray()
    while len(content) < size:
        content += next(lines).encode()
    return bytes(content)
