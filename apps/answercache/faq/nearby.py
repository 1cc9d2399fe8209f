"""Staff's wordings that lie near a question, whether or not their entries are served."""

from dataclasses import dataclass

from django.db.models import QuerySet
from pgvector.django import MaxInnerProduct

from apps.answercache.faq.selectors import staff_wordings
from apps.answercache.models import AnswerCache, FaqEntry, Phrasing, PhrasingKind
from apps.core.vectors import Vector
from apps.providers import registry
from apps.providers.embedding.scale import scale_named
from apps.providers.query import Query

_NEAREST = 10


@dataclass(frozen=True)
class Neighbour:
    entry: AnswerCache
    wording: str
    hash: str
    is_counter: bool
    similarity: float


def near_question(query: Query, entries: QuerySet[FaqEntry], *, least: float) -> list[Neighbour]:
    """The very wording first, which is found even if the embedder is down."""
    same = _wordings(entries).filter(question_hash=query.hash).order_by("pk")
    near = [] if query.gist is None else near_vector(query.gist, entries, least=least)
    others = [each for each in near if each.hash != query.hash]
    return [*(_neighbour(row, 1.0) for row in same), *others]


def near_vector(vector: Vector, entries: QuerySet[FaqEntry], *, least: float) -> list[Neighbour]:
    """Nearest first. `least` is a cosine on the default embedder's scale."""
    embedder_id = registry.embedder().id
    distance = MaxInnerProduct("embedding", vector)
    rows = _wordings(entries).filter(embedder=embedder_id).annotate(distance=distance)
    found = [_neighbour(row, -row.distance) for row in rows.order_by("distance")[:_NEAREST]]
    floor = scale_named(embedder_id).raw(least)
    return [each for each in found if each.similarity >= floor]


def _wordings(entries: QuerySet[FaqEntry]) -> QuerySet[Phrasing]:
    return staff_wordings().filter(entry__in=entries).select_related("entry").defer("embedding")


def _neighbour(row: Phrasing, similarity: float) -> Neighbour:
    is_counter = row.kind == PhrasingKind.COUNTER
    return Neighbour(row.entry, row.text, row.question_hash, is_counter, similarity)
