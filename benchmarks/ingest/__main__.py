"""Ingest throughput against the embedder's own, an edit's wait during an import, and memory."""

import argparse
import io
import statistics
import tempfile
import time
from pathlib import Path
from typing import Any

from django.core.management import call_command

from benchmarks import harness
from benchmarks.ingest import fairness, memory
from tests.support.live import live_install

TARGET = 0.7
CORPORA = {
    "SciFact abstracts": "scifact",
    "HotpotQA paragraphs": "hotpot",
    "XQuAD articles": "xquad",
}
LIVE_PARTS = {"fairness": fairness.report, "memory": memory.report}


def main() -> None:
    parser = harness.arguments(__doc__)
    parser.add_argument("--documents", type=int, default=200, help="at most, from each corpus")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", choices=["throughput", *LIVE_PARTS])
    options = parser.parse_args()
    corpus = harness.read_jsonl(options.data / "vault" / "scifact-documents.jsonl")
    for name, report in LIVE_PARTS.items():
        if options.only in (None, name):
            with live_install({"DEPTHAWARE_RATE_LIMIT": "off"}) as live:
                report(live, [document["text"] for document in corpus])
    if options.only in (None, "throughput"):
        throughput(options)


def throughput(options: argparse.Namespace) -> None:
    with harness.fresh_install():
        measure("warm-up", [{"title": "Note", "text": "Loads the embedder and its libraries."}])
        rows = []
        for label, name in CORPORA.items():
            corpus = harness.read_jsonl(options.data / "vault" / f"{name}-documents.jsonl")
            rows.append(summarise(label, name, corpus[: options.documents], options.rounds))
    header = ["Files", "Chunks", "Ingest, chunks/s", "Embedder, chunks/s", "Share", "Target 70%"]
    harness.print_table(header, rows)


def summarise(label: str, name: str, documents: list[dict[str, Any]], rounds: int) -> list[object]:
    runs = [measure(f"{name}-{number}", documents) for number in range(rounds)]
    chunks, ingesting, embedding = map(statistics.median, zip(*runs, strict=True))
    share = embedding / ingesting
    rates = [f"{chunks / seconds:.0f}" for seconds in (ingesting, embedding)]
    verdict = harness.verdict(share >= TARGET)
    return [f"{len(documents)} {label}", f"{chunks:.0f}", *rates, f"{share:.0%}", verdict]


def measure(username: str, documents: list[dict[str, Any]]) -> tuple[float, float, float]:
    """Chunks made, seconds for the `ingest` command, and seconds to embed those chunks alone."""
    from apps.providers import registry
    from apps.vault.chunking import lead_of
    from apps.vault.models import Chunk

    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder), documents)
        started = time.perf_counter()
        call_command("ingest", folder, user=username, verbosity=0, stdout=io.StringIO())
        ingesting = time.perf_counter() - started
    embedder = registry.embedder()
    chunks = Chunk.objects.filter(user__username=username).values_list("document__title", "text")
    texts = [lead_of(title, "", embedder) + text for title, text in chunks]
    started = time.perf_counter()
    embedder.embed(texts)
    return len(texts), ingesting, time.perf_counter() - started


def write_files(folder: Path, documents: list[dict[str, Any]]) -> None:
    for number, document in enumerate(documents):
        name = document["title"].replace("/", " ").encode()[:200].decode(errors="ignore")
        (folder / f"{name.lstrip('.')} {number}.txt").write_text(document["text"], encoding="utf-8")


if __name__ == "__main__":
    main()
