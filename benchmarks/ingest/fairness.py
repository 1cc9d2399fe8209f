"""How long a one-line edit takes to be ready while a large import runs, against an idle vault."""

import secrets
import statistics
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from benchmarks import harness
from benchmarks.ingest import imports
from tests.formats.files import pdf
from tests.resilience.client import Client
from tests.resilience.processes import running_command
from tests.support.live import Install, eventually

TARGET = 5
_EDITS = 10
# So that the edits fall at different moments of the import's work.
_PAUSE_SECONDS = 0.2


def report(live: Install, paragraphs: Sequence[str]) -> None:
    header = ["Import", "Idle edit, ms", "Another's edit", "slowest", "The importer's", "slowest"]
    harness.print_table([*header, f"Target {TARGET}"], _rows(live, paragraphs))


def _rows(live: Install, paragraphs: Sequence[str]) -> Iterator[list[str]]:
    with (
        Client(live.url, live.create_key("importer")) as importer,
        Client(live.url, live.create_key("editor")) as editor,
    ):
        notes = {client: client.add("Note", "The first text.") for client in (editor, importer)}
        page = "\n".join(paragraph[:80] for paragraph in paragraphs[:40])
        table = imports.table(paragraphs, 2 * imports.MB)
        shapes = {
            "A CSV of 2 MB": imports.one_file(importer, "orders.csv", table),
            "A PDF of 4,000 pages": imports.one_file(importer, "book.pdf", pdf(*[page] * 4000)),
            "Hundreds of files, by the API": imports.many_files(importer, paragraphs, 200),
            "Hundreds of files, by `ingest`": _ingesting(live, importer, paragraphs),
        }
        for label, running in shapes.items():
            idle = statistics.median(_edits(editor, notes[editor]))
            with running:
                busy = [_edits(client, path) for client, path in notes.items()]
            ratios = [pick(it) / idle for it in busy for pick in (statistics.median, max)]
            verdict = harness.verdict(max(ratios[::2]) <= TARGET)
            yield [label, f"{idle * 1000:.0f}", *(f"{it:.1f}" for it in ratios), verdict]


def _edits(client: Client, path: str) -> list[float]:
    """Seconds from the request until `ready`."""
    timings = []
    for _ in range(_EDITS):
        time.sleep(_PAUSE_SECONDS)
        started = time.perf_counter()
        client.put(path, json={"text": f"The code is {secrets.token_hex(4)}."}).raise_for_status()
        imports.watch(client, path, lambda it: it["status"] == "ready")
        timings.append(time.perf_counter() - started)
    return timings


@contextmanager
def _ingesting(live: Install, importer: Client, paragraphs: Sequence[str]) -> Iterator[None]:
    folder = live.folder / "papers"
    folder.mkdir()
    for number, paragraph in enumerate(paragraphs[:1500]):
        (folder / f"{number}.txt").write_text(paragraph, encoding="utf-8")
    with running_command(live, "ingest", folder, "--user", "importer") as process:
        eventually(lambda: len(importer.get("documents?status=ready").json()["results"]) > 1, 600)
        yield
        if process.poll() is not None:
            raise SystemExit("`ingest` ended before the measurement did.")
