import copy
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any


class Cancelled(Exception):
    """Nobody is waiting for the result any more."""


@dataclass(frozen=True)
class Usage:
    input_tokens: int = 0
    output_tokens: int = 0
    model_calls: int = 0
    # The parts of the input that the vendor read from its prompt cache, and wrote to it.
    cached_tokens: int = 0
    cache_write_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.model_calls + other.model_calls,
            self.cached_tokens + other.cached_tokens,
            self.cache_write_tokens + other.cache_write_tokens,
        )

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    @property
    def totals(self) -> dict[str, int]:
        """As an answer reports it."""
        return {
            "input_tokens": self.input_tokens,
            "output_tokens": self.output_tokens,
            "model_calls": self.model_calls,
        }


class Run:
    """One request's work, across threads: what it spent, what it tried, and its off switch."""

    def __init__(self) -> None:
        self.trace: list[dict[str, Any]] = []
        self.usage_by_model: dict[str, Usage] = {}
        # Optional steps that are not worth a second try in this request.
        self.failed_steps: set[str] = set()
        self._started = time.perf_counter()
        self._lock = threading.Lock()
        self._is_cancelled = False
        self._on_cancel: list[Callable[[], None]] = []

    @property
    def usage(self) -> Usage:
        with self._lock:
            return sum(self.usage_by_model.values(), Usage())

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._started

    @property
    def is_cancelled(self) -> bool:
        return self._is_cancelled

    def charge(self, model_id: str, usage: Usage) -> None:
        with self._lock:
            self.usage_by_model[model_id] = self.usage_by_model.get(model_id, Usage()) + usage

    def charge_for(self, other: "Run") -> None:
        for model_id, usage in other.usage_by_model.items():
            self.charge(model_id, usage)

    def note(self, step: str, **facts: str | float | bool | None) -> None:
        """Add a step to the trace. Traces outlive documents, so give ids and numbers, no text."""
        self.trace.append({"step": step, "at_ms": round(self.seconds * 1000, 1), **facts})

    def cancel(self) -> None:
        with self._lock:
            self._is_cancelled = True
            callbacks = list(self._on_cancel)
        for callback in callbacks:
            callback()

    def raise_if_cancelled(self) -> None:
        if self._is_cancelled:
            raise Cancelled

    @contextmanager
    def branch(self) -> Iterator["Run"]:
        """A part of this run, with the same accounts and trace, that can be cancelled alone."""
        part = copy.copy(self)
        part._on_cancel = []
        with self.interrupting(part.cancel):
            yield part

    @contextmanager
    def interrupting(self, interrupt: Callable[[], None]) -> Iterator[None]:
        """Have `cancel` call `interrupt`, from its own thread, while this block runs."""
        with self._lock:
            self.raise_if_cancelled()
            self._on_cancel.append(interrupt)
        try:
            yield
        finally:
            with self._lock:
                self._on_cancel.remove(interrupt)
