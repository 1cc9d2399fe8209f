"""Prometheus metrics. Labels come from small fixed sets, never from what a user sent."""

import errno
import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

_SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
_ROOM_BYTES = 1024 * 1024
_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120)


class Instruments:
    def __init__(self) -> None:
        # The library decides on import whether values are shared between processes.
        from prometheus_client import CollectorRegistry, Counter, Histogram

        self.registry = CollectorRegistry()
        self.requests = Histogram(
            "depthaware_http_request_seconds",
            "Time until a response begins.",
            ["method", "route", "status"],
            buckets=_BUCKETS,
            registry=self.registry,
        )
        self.answers = Histogram(
            "depthaware_answer_seconds",
            "Time to a whole answer.",
            ["mode", "tier"],
            buckets=_BUCKETS,
            registry=self.registry,
        )
        self.tokens = Counter(
            "depthaware_model_tokens",
            "Tokens spent on answers.",
            ["direction"],
            registry=self.registry,
        )
        self.vault_answers = Counter(
            "depthaware_vault_answers", "Answers that searched a vault.", registry=self.registry
        )


@cache
def instruments() -> Instruments:
    return Instruments()


def share_between_processes(folder: Path) -> None:
    """Call before forking. Each process then counts in a file here, and a scrape adds them up."""
    os.environ[_SHARED_FOLDER] = str(folder)
    instruments()


def has_room(folder: Path) -> bool:
    try:
        return shutil.disk_usage(folder).free >= _ROOM_BYTES
    except OSError:
        return False


def count_request(*, method: str, route: str, status: int, seconds: float) -> None:
    with suppress(OSError):
        _series(instruments().requests, method, route, status).observe(seconds)


def count_answer(
    *,
    mode: str,
    tier: str,
    seconds: float,
    input_tokens: int,
    output_tokens: int,
    searched_vault: bool,
    **_: Any,
) -> None:
    counters = instruments()
    with suppress(OSError):
        _series(counters.answers, mode, tier).observe(seconds)
        if input_tokens or output_tokens:
            _series(counters.tokens, "input").inc(input_tokens)
            _series(counters.tokens, "output").inc(output_tokens)
        if searched_vault:
            _series(counters.vault_answers).inc()


def exposition(*, is_up: Mapping[str, bool], waiting: Mapping[str, int]) -> bytes:
    """The counters of every web process, and the state of the installation right now."""
    from prometheus_client import CollectorRegistry, generate_latest, multiprocess

    counted = instruments().registry
    if _SHARED_FOLDER in os.environ:
        counted = CollectorRegistry()
        multiprocess.MultiProcessCollector(counted)  # type: ignore[no-untyped-call]
    return (
        generate_latest(counted)
        + _gauge("depthaware_component_up", "Whether a part works.", "component", is_up)
        + _gauge("depthaware_queue_length", "Tasks waiting for a worker.", "queue", waiting)
    )


@cache
def _series(metric: Any, *labels: str | int) -> Any:
    """A new series takes room in a mapped file. With none left, it goes uncounted for now."""
    if (folder := os.environ.get(_SHARED_FOLDER)) and not has_room(Path(folder)):
        raise OSError(errno.ENOSPC, "There is no room for metrics.")
    return metric.labels(*labels) if labels else metric


def _gauge(name: str, meaning: str, label: str, values: Mapping[str, int]) -> bytes:
    samples = [f'{name}{{{label}="{key}"}} {value:d}\n' for key, value in values.items()]
    return f"# HELP {name} {meaning}\n# TYPE {name} gauge\n{''.join(samples)}".encode()
