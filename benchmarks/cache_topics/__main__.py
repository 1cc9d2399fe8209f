"""When a document arrives, which cached questions does it invalidate?"""

from collections.abc import Iterator
from itertools import product
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks import harness

Row = dict[str, Any]

GENERAL_QUESTIONS = 500


def main() -> None:
    parser = harness.arguments(__doc__)
    parser.add_argument("--corpus", nargs="+", default=["xquad", "hotpot"])
    parser.add_argument("--documents", type=int, default=100, help="at most, from each corpus")
    parser.add_argument("--embedder", help="in place of the default one")
    arguments = parser.parse_args()
    folder = arguments.data / "vault"
    general = harness.read_jsonl(folder / "general-questions.jsonl")[:GENERAL_QUESTIONS]
    with harness.fresh_install(**({"EMBEDDER": arguments.embedder} if arguments.embedder else {})):
        rows = [
            row
            for corpus in arguments.corpus
            for row in measure(folder, corpus, general, arguments.documents)
        ]
    dropped = ["Dropped, if it answers them", "Dropped, of general questions"]
    harness.print_table(["Corpus", "Cached answer", "Pairs", *dropped], rows)


def measure(folder: Path, corpus: str, general: list[Row], most: int) -> Iterator[list[object]]:
    from django.conf import settings

    from apps.providers.query import Query

    questions = harness.read_jsonl(folder / f"{corpus}-questions.jsonl")
    wanted = {name for row in questions for name in row["documents"]}
    documents = harness.read_jsonl(folder / f"{corpus}-documents.jsonl")
    indexed = {row["id"]: index(row) for row in [d for d in documents if d["id"] in wanted][:most]}
    related = [
        (indexed[name], Query(row["question"]))
        for row in questions
        for name in row["documents"]
        if name in indexed
    ]
    unrelated = list(product(indexed.values(), [Query(row["question"]) for row in general]))
    for kind, threshold in (
        ("from the vault", settings.CACHE_CONFLICT_SIMILARITY),
        ("any other", settings.CACHE_TOPIC_SIMILARITY),
    ):
        shares = [
            mean(
                p.bear_on(q.text, q.vector, threshold=p.scale.to_passage(threshold))
                for p, q in pairs
            )
            for pairs in (related, unrelated)
        ]
        yield [corpus, kind, len(related), *(f"{share:.1%}" for share in shares)]


def index(row: Row) -> Any:
    from apps.accounts.services import ensure_user
    from apps.answercache.invalidation.documents import passages_of
    from apps.vault import services
    from apps.vault.indexing import job

    document = services.add_document(
        user_id=ensure_user(username="asker").pk,
        title=row["title"],
        file_name="document.txt",
        content=row["text"].encode(),
    )
    job.index_revisions([document.revisions.get().pk])
    return passages_of(document, list(document.chunks.all()))


if __name__ == "__main__":
    main()
