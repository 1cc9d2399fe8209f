"""A verdict that a lookup did not wait for, and how long the judge has lately taken."""

import statistics
import threading
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import contextmanager

from apps.answercache.judge import Ruling
from apps.providers import registry
from apps.providers.run import Run
from apps.providers.types import ChatModel

# Enough that one slow verdict does not make a slow judge.
_VERDICTS_TIMED = 3

_seconds: defaultdict[ChatModel | None, deque[float]] = defaultdict(
    lambda: deque(maxlen=_VERDICTS_TIMED)
)


def note_seconds(seconds: float) -> None:
    _seconds[registry.fast_model()].append(seconds)


def usual_seconds() -> float:
    """In this process. A judge that it has not heard yet is taken to be fast."""
    return statistics.median_low(_seconds[registry.fast_model()].copy() or [0.0])


class LateVerdict:
    """Handed from the judge's thread to the request, if that still listens."""

    def __init__(self, seconds_to_spare: float) -> None:
        # What the lookup had left of its time for the judge.
        self.seconds_to_spare = seconds_to_spare
        # None until the judge has ruled or failed.
        self.is_approved: bool | None = None
        self._lock = threading.Lock()
        self._listener: Run | None = None

    @contextmanager
    def cancelling(self, run: Run) -> Iterator[None]:
        """An approval cancels `run`, until this block ends and never after."""
        with self._lock:
            self._listener = run
            if self.is_approved:
                run.cancel()
        try:
            yield
        finally:
            with self._lock:
                self._listener = None

    def settle(self, ruling: Ruling | None, judging: Run, *, is_approved: bool) -> bool:
        """Whether a request was listening, which is then charged for the verdict."""
        with self._lock:
            self.is_approved = is_approved
            if (run := self._listener) is None:
                return False
            run.charge_for(judging)
            run.note("judge", verdict=ruling)
            if is_approved:
                run.cancel()
            return True
