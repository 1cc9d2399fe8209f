"""Other entries that would compete with an entry for the same questions."""

from dataclasses import dataclass
from uuid import UUID

from django.db.models import QuerySet
from pgvector.django import CosineDistance

from apps.answercache.faq.content import Content
from apps.answercache.faq.selectors import staff_wordings
from apps.answercache.matching.pairs import Verdict, compare
from apps.answercache.models import AnswerCache, Phrasing, PhrasingKind
from apps.language.normalize import question_hash
from apps.providers.query import Query

_NEAREST = 5


@dataclass(frozen=True)
class Collision:
    entry: AnswerCache
    wording: str
    is_exact: bool


def find_collisions(content: Content, *, entry_id: UUID | None) -> list[Collision]:
    """At most one for each other entry."""
    rivals = staff_wordings().filter(entry__is_valid=True).exclude(kind=PhrasingKind.COUNTER)
    rivals = rivals.exclude(entry__in=[entry_id] if entry_id else []).select_related("entry")
    shared = rivals.filter(question_hash__in=[question_hash(text) for text in content.wordings])
    found = {row.entry_id: Collision(row.entry, row.text, is_exact=True) for row in shared}
    for row in _alike(Query(content.question), rivals):
        found.setdefault(row.entry_id, Collision(row.entry, row.text, is_exact=False))
    return list(found.values())


def _alike(query: Query, rivals: QuerySet[Phrasing]) -> list[Phrasing]:
    if not query.text or query.gist is None:
        return []
    distance = CosineDistance("embedding", query.gist)
    nearest = rivals.filter(embedder=query.embedder.id).order_by(distance)[:_NEAREST]
    return [
        row
        for row in nearest
        if compare(Query(row.text).adopt(row.embedding, row.embedder), query).verdict
        is not Verdict.DIFFERENT
    ]
