"""Times the awareness decision against hybrid search, on copies of the SciFact abstracts."""

from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path

from django.db import transaction

from apps.core import sql
from apps.core.versions import bump_own
from apps.providers.query import Query
from apps.retrieval.search.hybrid import search
from apps.vault.models import Chunk, Document
from apps.vault.signals import document_indexed
from benchmarks import harness
from benchmarks.awareness.accuracy import offered
from benchmarks.awareness.vaults import Text, embedded_corpus, new_document, new_user

_QUESTIONS = 100
_HEADER = ("Documents", "First scan", "After an upload", "Awareness", "Search", "Ratio", "Target")


def report(data: Path, sizes: Sequence[int]) -> None:
    texts = embedded_corpus(data, "scifact")
    claims = harness.read_jsonl(data / "vault/scifact-questions.jsonl")[:_QUESTIONS]
    queries = [Query(claim["question"]) for claim in claims]
    # Both sides would pay the same for embedding, so it is left out.
    queries = [query for query in queries if query.vector is not None]
    harness.print_table(_HEADER, [_measure(size, texts, queries) for size in sizes])


def _measure(size: int, texts: list[Text], queries: list[Query]) -> list[str]:
    user_id = new_user()

    def be_aware(query: Query) -> None:
        offered(user_id, query)

    def find(query: Query) -> None:
        search(user_id=user_id, query=query, limit=10)

    for text in islice(cycle(texts), size - 1):
        _add(user_id, text)
    sql.execute("VACUUM ANALYZE")
    first = harness.median_ms(be_aware, queries[:1])
    _add(user_id, texts[-1])
    after_upload = harness.median_ms(be_aware, queries[:1])
    timers = {step: harness.timer(step, queries) for step in (be_aware, find)}
    aware, searched = harness.median_ms_in_turns(timers, rounds=len(queries), each=1).values()
    timings = (f"{ms:,.1f} ms" for ms in (first, after_upload, aware, searched))
    return [f"{size:,}", *timings, *harness.at_most(aware / searched, 1)]


@transaction.atomic
def _add(user_id: int, text: Text) -> None:
    bump_own("vault", user_id)
    document, chunks = new_document(user_id, text)
    Chunk.objects.bulk_create(chunks)
    document_indexed.send(Document, document=document, chunks=chunks, is_new=True)
