"""LiteLLM's proxy on loopback, with its in-memory cache, a master key and no database."""

import json
import os
import secrets
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from benchmarks import peers
from benchmarks.serving.clients import COMPLETIONS, MODEL, Client, Route
from tests.support.live import eventually, free_port

_DOWNLOADS = (
    *("MODEL_COST_MAP", "ANTHROPIC_BETA_HEADERS", "AUTOROUTER_PRESETS"),
    *("BLOG_POSTS", "POLICY_TEMPLATES"),
)
_NOTHING_REMOTE = {
    **{f"LITELLM_LOCAL_{name}": "True" for name in _DOWNLOADS},
    "LITELLM_TELEMETRY": "False",
    "LITELLM_MODE": "PRODUCTION",
}


@contextmanager
def running_proxy(model_url: str, *, processes: int) -> Iterator[Route]:
    route = Route(free_port(), COMPLETIONS, f"sk-{secrets.token_hex(16)}")
    command = [
        *(peers.LITELLM.python().with_name("litellm"), "--config", "config.yaml"),
        *("--host", "127.0.0.1", "--port", str(route.port), "--num_workers", str(processes)),
        *("--keepalive_timeout", "300", "--timeout_worker_healthcheck", "120"),
    ]
    with tempfile.TemporaryDirectory(prefix="depthaware-peer-") as folder:
        log = Path(folder, "proxy.log")
        Path(folder, "config.yaml").write_text(json.dumps(_configuration(model_url, route.key)))
        with _started(command, log) as process:
            eventually(lambda: process.poll() is not None or _is_up(log, processes), 300)
            if process.poll() is not None:
                raise RuntimeError(f"LiteLLM did not start: {log.read_text()[-2000:]}")
            with Client(route) as client:
                client.miss("Is the proxy ready?")
            yield route


def _configuration(model_url: str, key: str) -> dict[str, Any]:
    model = {"model": "openai/main", "api_base": model_url, "api_key": "scripted"}
    cache = {"cache": True, "cache_params": {"type": "local", "ttl": 3600}}
    return {
        "model_list": [{"model_name": MODEL, "litellm_params": model}],
        "litellm_settings": {**cache, "telemetry": False},
        "general_settings": {"master_key": key},
    }


def _is_up(log: Path, processes: int) -> bool:
    return log.read_text().count("Application startup complete") >= processes


@contextmanager
def _started(command: list[Any], log: Path) -> Iterator[subprocess.Popen[bytes]]:
    with log.open("w") as output:
        process = subprocess.Popen(
            command,
            env={**peers.OFFLINE, **_NOTHING_REMOTE, "HOME": str(log.parent)},
            cwd=log.parent,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
