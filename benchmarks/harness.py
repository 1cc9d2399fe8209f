"""What every benchmark shares: its arguments, a throwaway install, timing and tables."""

import argparse
import json
import os
import statistics
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import django
from django.core.management import call_command

T = TypeVar("T")


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True, help="the evaluation data's folder")
    return parser


def read_jsonl(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines if line.strip()]


@contextmanager
def fresh_install(home: Path | None = None, **settings: str) -> Iterator[None]:
    """Set Django up on an empty home with default settings. Import models only inside it."""
    foreign = ("DEPTHAWARE_", "ANTHROPIC_", "OPENAI_", "DATABASE_URL", "REDIS_URL")
    for name in [name for name in os.environ if name.startswith(foreign)]:
        del os.environ[name]
    with tempfile.TemporaryDirectory(prefix="depthaware-bench-") as scratch:
        settings = {"HOME": str(home or scratch), "ENV_FILE": os.devnull, **settings}
        os.environ.update({f"DEPTHAWARE_{name}": value for name, value in settings.items()})
        os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
        django.setup()
        from apps.runtime.database import available

        call_command("fetch_verifier")
        with available(with_tables=True):
            yield


def forget_traffic() -> None:
    """So that the next FAQ starts as cautious as a new installation's."""
    from apps.core import redis

    redis.attempt(lambda client: client.flushdb(), otherwise=None)


def timer(action: Callable[[T], object], inputs: Iterable[T]) -> Callable[[], float]:
    """Each call gives the seconds that `action` takes on the next input."""
    waiting = iter(inputs)

    def seconds() -> float:
        item, started = next(waiting), time.perf_counter()
        action(item)
        return time.perf_counter() - started

    return seconds


def median_ms(action: Callable[[T], object], inputs: Sequence[T]) -> float:
    seconds = timer(action, inputs)
    return statistics.median(seconds() for _ in inputs) * 1000


def median_ms_in_turns(
    timers: Mapping[T, Callable[[], float | None]], *, rounds: int, each: int
) -> dict[T, float]:
    """Each timer gives seconds, or None for no reading. Turns spread noise over all of them."""
    taken: dict[T, list[float | None]] = {name: [] for name in timers}
    for _ in range(rounds):
        for name, timer in timers.items():
            taken[name] += [timer() for _ in range(each)]
    return {name: statistics.median(filter(None, got)) * 1000 for name, got in taken.items()}


def at_least(ratio: float, target: float) -> list[str]:
    return [f"{ratio:.2f}", verdict(ratio >= target)]


def at_most(ratio: float, target: float) -> list[str]:
    return [f"{ratio:.2f}", verdict(ratio <= target)]


def verdict(is_met: bool) -> str:
    return "met" if is_met else "MISSED"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """In Markdown, ready for docs/benchmarks.md."""
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(map(str, row))} |")
    print(flush=True)
