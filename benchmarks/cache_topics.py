"""When a document arrives, which cached questions does it invalidate?"""

from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks import harness

GENERAL_QUESTIONS = 500


def main() -> None:
    parser = harness.arguments(__doc__)
    parser.add_argument("--corpus", nargs="+", default=["xquad", "hotpot"])
    parser.add_argument("--documents", type=int, default=100, help="at most, from each corpus")
    arguments = parser.parse_args()
    folder = arguments.data / "vault"
    general = harness.read_jsonl(folder / "general-questions.jsonl")[:GENERAL_QUESTIONS]
    with harness.fresh_install():
        rows = [
            [corpus, *measure(folder, corpus, general, arguments.documents)]
            for corpus in arguments.corpus
        ]
    header = ["Corpus", "Pairs", "Questions that it answers, dropped", "General questions, dropped"]
    harness.print_table(header, rows)


def measure(folder: Path, corpus: str, general: list[dict[str, Any]], most: int) -> list[object]:
    from django.conf import settings

    from apps.providers.query import Query

    questions = harness.read_jsonl(folder / f"{corpus}-questions.jsonl")
    wanted = {name for row in questions for name in row["documents"]}
    documents = harness.read_jsonl(folder / f"{corpus}-documents.jsonl")
    unrelated = [Query(row["question"]) for row in general]
    threshold = settings.CACHE_TOPIC_SIMILARITY
    answered: list[bool] = []
    others: list[bool] = []
    for document in [each for each in documents if each["id"] in wanted][:most]:
        passages = index(document)
        related = [Query(r["question"]) for r in questions if document["id"] in r["documents"]]
        for results, queries in ((answered, related), (others, unrelated)):
            results += [passages.bear_on(q.text, q.vector, threshold=threshold) for q in queries]
    return [len(answered), f"{mean(answered):.1%}", f"{mean(others):.2%}"]


def index(row: dict[str, Any]) -> Any:
    from apps.accounts.services import ensure_user
    from apps.answercache.documents import passages_of
    from apps.vault import indexing, services

    document = services.add_document(
        user_id=ensure_user(username="asker").pk,
        title=row["title"],
        file_name="document.txt",
        content=row["text"].encode(),
    )
    indexing.index_revision(document.revisions.get().pk)
    return passages_of(document, list(document.chunks.all()))


if __name__ == "__main__":
    main()
