import random
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings

from apps.core.sql import release_connection
from apps.providers.remote import clients, failures
from apps.providers.remote.servers import Server
from apps.providers.run import Run
from apps.providers.types import ModelError, ModelTimeout

_CONNECT_SECONDS = 10
_FIRST_RETRY_SECONDS = 0.4
_LONGEST_RETRY_SECONDS = 20


class Call:
    """One remote call: its attempts share one deadline, and end when the run is cancelled."""

    def __init__(self, model_id: str, server: Server, seconds: float, run: Run) -> None:
        self.retries = 0
        self._model_id = model_id
        self._server = server
        self._seconds = seconds
        self._deadline = time.monotonic() + seconds
        self._run = run
        release_connection()

    @contextmanager
    def attempt(self) -> Iterator[Any]:
        """Lends an SDK client. Whatever goes wrong inside comes out as ModelError or Cancelled."""
        self._raise_if_over()
        with clients.borrow(self._server) as client, self._run.interrupting(client.interrupt):
            alarm = threading.Timer(self._seconds_left, client.interrupt)
            alarm.daemon = True
            alarm.start()
            try:
                yield client.sdk.with_options(timeout=self._timeout())
            except Exception as error:
                self._raise_if_over()
                raise failures.explain(error, self._model_id, self._server) from error
            finally:
                alarm.cancel()
                alarm.join()

    def wait_to_retry(self, error: ModelError) -> None:
        """Raises the error instead if another attempt would not help or not fit."""
        backoff = _FIRST_RETRY_SECONDS * 2**self.retries * random.uniform(0.5, 1)
        pause = backoff if error.retry_after is None else error.retry_after
        is_spent = self.retries >= settings.MODEL_RETRIES
        if (
            error.is_permanent
            or is_spent
            or pause >= min(self._seconds_left, _LONGEST_RETRY_SECONDS)
        ):
            raise error
        self.retries += 1
        woken = threading.Event()
        with self._run.interrupting(woken.set):
            woken.wait(pause)

    @property
    def _seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def _timeout(self) -> Any:
        import httpx2

        # There is no socket to shut down until the connection is made.
        left = max(self._seconds_left, 0.001)
        return httpx2.Timeout(left, connect=min(left, _CONNECT_SECONDS))

    def _raise_if_over(self) -> None:
        self._run.raise_if_cancelled()
        if self._seconds_left <= 0:
            raise ModelTimeout(f"{self._model_id} did not finish within {self._seconds:g} seconds.")
