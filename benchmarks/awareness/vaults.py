"""The vaults and questions that awareness is measured on."""

import json
import uuid
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from django.db import transaction
from django.utils import timezone

from apps.accounts.services import ensure_user
from apps.core.vectors import Vector
from apps.core.versions import bump_own
from apps.formats.documents.types import Block
from apps.inventory.receivers import record_document
from apps.providers import registry
from apps.providers.query import Query
from apps.vault import chunking
from apps.vault.models import Chunk, Document, Status
from benchmarks.harness import read_jsonl

TUNING = slice(0, None, 2)
HELD_OUT = slice(1, None, 2)


class Text(NamedTuple):
    id: str
    title: str
    passages: list[tuple[str, Vector]]


class Case(NamedTuple):
    user_id: int
    query: Query
    right_documents: set[uuid.UUID]


@dataclass(frozen=True)
class Trial:
    name: str
    answerable: list[Case]
    general: list[Case]


def load_trials(data: Path) -> list[Trial]:
    general = _queries(read_jsonl(data / "vault/general-questions.jsonl"))
    xquad, hotpot, scifact = (_corpus(data, name) for name in ("xquad", "hotpot", "scifact"))
    notes, unrelated = _notes()
    return [
        _one_vault("XQuAD, 24 articles", *xquad, general),
        _one_vault("XQuAD, joined into one document", *_joined(*xquad), general),
        _vault_each("XQuAD, one article a vault", *xquad, general),
        _one_vault("HotpotQA, 1,021 paragraphs", *hotpot, general),
        _one_vault("SciFact, 5,183 abstracts", *scifact, general),
        _one_vault("24 short notes (model-labelled)", *notes, unrelated),
        _vault_each("One short note a vault (model-labelled)", *notes, unrelated),
    ]


def embedded(row: dict[str, Any]) -> Text:
    embedder, title = registry.embedder(), row["title"][:290]
    texts = [part.text for part in chunking.split([Block(row["text"])], title, embedder)]
    vectors = embedder.embed([chunking.lead_of(title, "", embedder) + text for text in texts])
    return Text(row.get("id", title), title, list(zip(texts, vectors, strict=True)))


@cache
def embedded_corpus(data: Path, name: str) -> list[Text]:
    return [embedded(row) for row in read_jsonl(data / f"vault/{name}-documents.jsonl")]


def new_document(user_id: int, text: Text) -> tuple[Document, list[Chunk]]:
    """Skips upload and extraction. The chunks are not saved."""
    document = Document.objects.create(
        user_id=user_id,
        title=text.title,
        file_name=f"{text.title}.txt",
        file_type="txt",
        status=Status.READY,
        searchable=True,
    )
    shared = {"document": document, "user_id": user_id, "embedder": registry.embedder().id}
    numbered = enumerate(text.passages)
    return document, [Chunk(position=n, text=t, embedding=v, **shared) for n, (t, v) in numbered]


def new_user() -> int:
    user_id: int = ensure_user(username=uuid.uuid4().hex).pk
    bump_own("vault", user_id)
    return user_id


Questions = list[tuple[Query, list[str]]]


def _queries(rows: Iterable[dict[str, Any]]) -> list[Query]:
    return [Query(row["question"]) for row in rows]


def _corpus(data: Path, name: str) -> tuple[list[Text], Questions]:
    rows = read_jsonl(data / f"vault/{name}-questions.jsonl")
    return embedded_corpus(data, name), [(Query(row["question"]), row["documents"]) for row in rows]


def _notes() -> tuple[tuple[list[Text], Questions], list[Query]]:
    written = json.loads(Path(__file__).with_name("notes.json").read_text("utf-8"))
    notes = written["notes"]
    # Taken in turn from each note, so that a note's questions all fall in the same half.
    turns = zip(*(note["questions"] for note in notes), strict=True)
    questions = [
        (Query(question), [note["title"]])
        for turn in turns
        for question, note in zip(turn, notes, strict=True)
    ]
    return ([embedded(n) for n in notes], questions), [Query(q) for q in written["unrelated"]]


def _joined(texts: Sequence[Text], questions: Questions) -> tuple[list[Text], Questions]:
    body = "\n\n".join(passage for text in texts for passage, _ in text.passages)
    book = embedded({"title": "Reader", "text": body})
    return [book], [(query, [book.id]) for query, _ in questions]


def _fill(user_id: int, texts: Sequence[Text]) -> dict[str, uuid.UUID]:
    ids = {}
    for text in texts:
        with transaction.atomic():
            document, chunks = new_document(user_id, text)
            now = timezone.now()
            record_document(
                document=document, chunks=chunks, is_new=True, summary_due_at=None, now=now
            )
        ids[text.id] = document.id
    return ids


def _one_vault(name: str, texts: list[Text], questions: Questions, general: list[Query]) -> Trial:
    user_id = new_user()
    ids = _fill(user_id, texts)
    answerable = [Case(user_id, query, {ids[id_] for id_ in right}) for query, right in questions]
    return Trial(name, answerable, [Case(user_id, query, set()) for query in general])


def _vault_each(name: str, texts: list[Text], questions: Questions, general: list[Query]) -> Trial:
    users = {text.id: new_user() for text in texts}
    ids = {text.id: _fill(users[text.id], [text])[text.id] for text in texts}
    answerable = [Case(users[right], query, {ids[right]}) for query, [right] in questions]
    return Trial(
        name, answerable, [Case(u, q, set()) for u in users.values() for q in general[:60]]
    )
