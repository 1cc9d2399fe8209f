"""The most memory that an indexing process, and the child that reads a file, hold. Linux only."""

import re
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from benchmarks import harness
from benchmarks.ingest import imports
from tests.resilience.client import Client
from tests.resilience.processes import children
from tests.support.live import Install

SIZES_MB = (1, 10, 45)
# Every slice is like the one before, so the hours that the rest would take show nothing new.
_SLICES = 5


def report(live: Install, paragraphs: Sequence[str]) -> None:
    rows = []
    with Client(live.url, live.create_key("archivist")) as client:
        for extension, make in {"txt": imports.prose, "csv": imports.table}.items():
            for size in SIZES_MB:
                content = make(paragraphs, size * imports.MB)
                rows.append([f"{size} MB, {extension}", *_peaks(live, client, extension, content)])
    harness.print_table(["File", "Worker process, MB", "Reading child, MB"], rows)


def _peaks(live: Install, client: Client, extension: str, content: bytes) -> list[object]:
    workers = children(live.pid("worker-indexing"))
    for pid in workers:
        Path(f"/proc/{pid}/clear_refs").write_text("5")  # Forgets the peak so far.
    readings = [0]

    def is_far_enough(document: dict[str, Any]) -> bool:
        for _ in range(10):
            with suppress(OSError):  # It has just ended.
                readers = [child for pid in workers for child in children(pid)]
                readings.extend(_peak_mb(pid) for pid in readers if _is_a_reader(pid))
            time.sleep(0.02)
        return (
            document["status"] == "ready" or (document["progress"] or {}).get("done", 0) >= _SLICES
        )

    path = imports.upload(client, f"large.{extension}", content)
    imports.watch(client, path, is_far_enough)
    client.delete(path).raise_for_status()
    return [max(map(_peak_mb, workers)), max(readings) or "none"]


def _is_a_reader(pid: int) -> bool:
    """For a moment after the fork, it is still a copy of the worker."""
    return b"sandbox" in Path(f"/proc/{pid}/cmdline").read_bytes()


def _peak_mb(pid: int) -> int:
    found = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) // 1024 if found else 0
