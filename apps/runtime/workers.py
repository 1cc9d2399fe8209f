"""How each queue's worker runs, and how it shows that it is alive."""

import gc
import os
import threading
import time
from contextlib import suppress

from celery import signals

from apps.core import redis
from apps.providers import registry
from apps.providers.types import ModelError
from apps.vault.indexing import lanes

QUEUES = ("default", "indexing", "summaries")
_HEARTBEAT_SECONDS = 3
_SILENCE_SECONDS = 15
_CHILD_KILOBYTES = 700_000


def celery_arguments(queue: str) -> list[str]:
    return [
        *("--quiet", "worker", "--queues", queue, "--hostname", f"{queue}-{os.getpid()}@%h"),
        *("--without-gossip", "--without-mingle", "--without-heartbeat"),
        *_pool_arguments(queue),
    ]


def _pool_arguments(queue: str) -> list[str]:
    if queue != "indexing":
        return ["--pool", "threads", "--concurrency", "4"]
    # Parsers can crash, hang or swell, so each runs in a process that can be replaced.
    return [
        *("--pool", "prefork", "--concurrency", str(lanes.processes_needed())),
        *("--max-memory-per-child", str(_CHILD_KILOBYTES)),
    ]


def prepare(queue: str) -> None:
    """What the worker's processes are to share, before they are forked."""
    if queue == "indexing":
        lanes.seats()
        # So that they hold one copy of a local model, and none keeps an edit waiting to load it.
        with suppress(ModelError):
            registry.embedder().count_tokens("")
        # Or each process's first collection would write to, and so copy, every shared object.
        signals.worker_before_create_process.connect(lambda **_: gc.freeze(), weak=False)


def start_heartbeat(queue: str) -> None:
    def beat() -> None:
        while True:
            mark_alive(queue)
            time.sleep(_HEARTBEAT_SECONDS)

    threading.Thread(target=beat, name="heartbeat", daemon=True).start()


def mark_alive(queue: str) -> None:
    redis.attempt(lambda client: client.set(_key(queue), 1, ex=_SILENCE_SECONDS), otherwise=None)


def has_worker(queue: str) -> bool:
    return redis.attempt(lambda client: bool(client.exists(_key(queue))), otherwise=False)


def waiting_tasks(queue: str) -> int:
    return redis.attempt(lambda client: client.llen(queue), otherwise=0)


def _key(queue: str) -> str:
    return f"worker-alive:{queue}"
