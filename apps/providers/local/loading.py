"""Loads a local model when it is first needed."""

import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

from apps.core.memo import turn_at
from apps.providers.types import ModelError

if TYPE_CHECKING:
    import onnxruntime

Model = TypeVar("Model")


class OnFirstUse(Generic[Model]):
    """After a failure, callers are told at once for a while, instead of each trying again."""

    def __init__(self, load: Callable[[], Model], *, pause_seconds: float) -> None:
        self.failure = ""
        self._load = load
        self._pause_seconds = pause_seconds
        self._lock = threading.Lock()
        self._model: Model | None = None
        self._next_try = 0.0

    def get(self) -> Model | None:
        if self._model is not None:
            return self._model
        with turn_at(self._lock):
            if self._model is None and time.monotonic() >= self._next_try:
                try:
                    self._model, self.failure = self._load(), ""
                except ModelError as error:
                    self.failure = error.message
                    self._next_try = time.monotonic() + self._pause_seconds
            return self._model


def open_session(model: Path) -> "onnxruntime.InferenceSession":
    import onnxruntime

    # Requests already run in parallel; threads inside a run would only fight them for cores.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False
    options.log_severity_level = 3
    onnxruntime.disable_telemetry_events()
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
