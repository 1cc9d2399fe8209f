"""The web server: gunicorn with threads, since a request mostly waits for a model."""

import gc
import shutil
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from django.core.wsgi import get_wsgi_application
from django.urls import resolve
from gunicorn.app.base import BaseApplication

from apps.language import spelling
from apps.providers import registry
from apps.providers.health import embedder_problem
from apps.runtime.webserver.addresses import Address
from apps.runtime.webserver.request_bodies import discard_refused_body, measuring_chunked_bodies
from apps.runtime.webserver.worker import Worker

_WARM_UP_SECONDS = 10
# By default the collector runs within most requests, and finds their objects still in use.
_OBJECTS_BETWEEN_COLLECTIONS = 10_000


class WebServer(BaseApplication):  # type: ignore[misc]
    def __init__(
        self, address: Address, *, processes: int, threads: int, scratch: Path | None = None
    ) -> None:
        """`scratch` is a folder for its small files, which it removes when it stops."""
        self._options: dict[str, Any] = {
            "bind": str(address),
            "workers": processes,
            "worker_class": Worker,
            "threads": threads,
            "worker_connections": threads + 1000,
            # Longer than a proxy's or a load balancer's, so that they close first.
            "keepalive": 75,
            "timeout": 60,
            "graceful_timeout": 30,
            # It would go round `ClientSocket`.
            "sendfile": False,
            "preload_app": True,
            "control_socket_disable": True,
            "post_worker_init": _warm_up,
            "post_request": discard_refused_body,
        }
        if scratch:
            self._options["worker_tmp_dir"] = str(scratch.parent)
            self._options["on_exit"] = lambda _: shutil.rmtree(scratch, ignore_errors=True)
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)

    def load(self) -> Callable[..., Any]:
        # Importing the views before the fork shares their memory, and spares the first request.
        resolve("/healthz")
        spelling.dictionary()
        application = measuring_chunked_bodies(get_wsgi_application())
        gc.freeze()
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        return application


def _warm_up(worker: object) -> None:
    """Load the models before taking requests, but do not let a slow download keep us from them."""
    loading = threading.Thread(target=_load_models, name="warm-up", daemon=True)
    loading.start()
    loading.join(_WARM_UP_SECONDS)


def _load_models() -> None:
    registry.main_model()
    registry.fast_model()
    embedder_problem()
    registry.verifier()
    gc.freeze()
