"""A real `up` with the built-in FAQ, and users whose caches are full."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psycopg

from benchmarks.serving.clients import ASK, Client, Route
from config.home import Home
from tests.support.live import Install, eventually

_CLIENTS = "SELECT count(*) - 1 FROM pg_stat_activity WHERE backend_type = 'client backend'"


@dataclass(frozen=True)
class Asker:
    name: str
    live: Install
    key: str

    def route(self, path: str) -> Route:
        return Route(self.live.port, path, self.key)

    def upload(self, documents: list[dict[str, Any]]) -> None:
        """Returns once they are indexed."""
        for document in documents:
            body = {"title": document["title"], "text": document["text"]}
            reply = self.live.request("POST", "/api/v1/documents", key=self.key, json=body)
            path = f"/api/v1/documents/{reply.json()['id']}"
            eventually(lambda path=path: self._get(path)["status"] == "ready", 300)

    def fill_cache(self, questions: list[str]) -> None:
        with Client(self.route("/api/v1/cache/entries")) as client:
            for question in questions:
                client.post({"question": question, "answer": "word " * 60})
                client.response().read()

    def exact_hits(self, questions: list[str]) -> Iterator[str]:
        """Those that are exact hits when asked again. Some, such as "today's", never are."""
        for question in questions:
            for _ in range(2):
                reply = self.live.request("POST", ASK, key=self.key, json={"question": question})
            if reply.json()["metadata"]["tier"] == "exact":
                yield question

    def _get(self, path: str) -> Any:
        return self.live.request("GET", path, key=self.key).json()


def database_connections(live: Install) -> int:
    socket_folder = str(Home(live.home).postgres_socket_folder())
    with psycopg.connect(host=socket_folder, user="depthaware", dbname="postgres") as database:
        [(count,)] = database.execute(_CLIENTS)
    return int(count)


def memory_mb(live: Install) -> dict[str, float]:
    """The proportional set size of each part with its children, which counts shared pages once."""
    children = sorted(path.stem for path in (live.home / "run").glob("*.pid"))
    names = (*children, "postgres", "redis", "keeper")
    parts = {name: live.pid(name) for name in names} | {"up": live.process.pid}
    return {
        name: sum(map(_pss_kb, _family(pid, apart=set(parts.values())))) / 1024
        for name, pid in parts.items()
    }


def _family(pid: int, *, apart: set[int]) -> Iterator[int]:
    yield pid
    for status in Path("/proc").glob("[0-9]*/status"):
        with suppress(OSError):
            child = int(status.parent.name)
            if f"\nPPid:\t{pid}\n" in status.read_text() and child not in apart:
                yield from _family(child, apart=apart)


def _pss_kb(pid: int) -> int:
    try:
        totals = Path(f"/proc/{pid}/smaps_rollup").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return 0
    return sum(map(int, re.findall(r"^Pss:\s+(\d+)", totals, re.MULTILINE)))
