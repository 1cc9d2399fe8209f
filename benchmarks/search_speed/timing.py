"""What `benchmarks.search_speed` measures. Import it once Django is set up."""

from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from django.db import transaction

from apps.accounts.models import User
from apps.core import sql
from apps.core.vectors import literal, unit
from apps.formats.documents.types import Block
from apps.providers import registry
from apps.providers.query import Query
from apps.retrieval.search.hybrid import search
from apps.retrieval.search.indexing import add_to_index
from apps.vault import chunking
from apps.vault.models import Chunk, Document, Status
from benchmarks.harness import median_ms_in_turns, print_table, read_jsonl, timer, verdict

_PLAIN = """
    SELECT id, text FROM vault_chunk WHERE user_id = %s
    ORDER BY embedding <=> %s::halfvec LIMIT 10
"""
_TARGET = 3
_QUESTIONS = 400


def report(data: Path, sizes: Sequence[int]) -> None:
    user_id = User.objects.create(username="reader").pk
    claims = read_jsonl(data / "vault/scifact-questions.jsonl")[:_QUESTIONS]
    documents, rows = cycle(_documents(data)), []
    for size in sizes:
        for title, passages in islice(documents, size - Document.objects.count()):
            _add(user_id, title, passages)
        sql.execute("VACUUM ANALYZE")
        plain, hybrid = compare(user_id, [claim["question"] for claim in claims])
        counts = (f"{size:,}", f"{Chunk.objects.count():,}")
        ratio = f"{hybrid / plain:.2f}", verdict(hybrid <= _TARGET * plain)
        rows.append([*counts, f"{plain:.1f} ms", f"{hybrid:.1f} ms", *ratio])
    print_table(["Documents", "Chunks", "Plain", "Hybrid", "Ratio", f"Within {_TARGET}x"], rows)


def compare(user_id: int, questions: Sequence[str]) -> tuple[float, float]:
    """The two take turns, on different questions, so that neither finds its embedding cached."""

    def plain(question: str) -> None:
        sql.rows(_PLAIN, [user_id, literal(registry.embedder().embed([question])[0])])

    def hybrid(question: str) -> None:
        search(user_id=user_id, query=Query(question), limit=10)

    timers = {"plain": timer(plain, questions[::2]), "hybrid": timer(hybrid, questions[1::2])}
    of_plain, of_hybrid = median_ms_in_turns(timers, rounds=len(questions) // 2, each=1).values()
    return of_plain, of_hybrid


def _documents(data: Path) -> Iterator[tuple[str, list[chunking.Passage]]]:
    for row in read_jsonl(data / "vault/scifact-documents.jsonl"):
        title = row["title"][:300]
        yield title, chunking.split([Block(row["text"])], title, registry.embedder())


@transaction.atomic
def _add(user_id: int, title: str, passages: Sequence[chunking.Passage]) -> None:
    embedder = registry.embedder()
    document = Document.objects.create(
        user_id=user_id, title=title, status=Status.READY, searchable=True
    )
    shape = (len(passages), embedder.embed(["width"]).shape[1])
    vectors = unit(np.random.default_rng(document.pk.int).normal(size=shape).astype(np.float32))
    owned = {"document": document, "user_id": user_id, "embedder": embedder.id}
    chunks = Chunk.objects.bulk_create(
        Chunk(position=position, text=passage.text, embedding=vectors[position], **owned)
        for position, passage in enumerate(passages)
    )
    add_to_index(document=document, chunks=chunks)
