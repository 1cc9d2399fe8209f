"""Reads of global entries, with the wordings that staff gave them."""

from collections import defaultdict
from dataclasses import dataclass
from uuid import UUID

from django.db.models import QuerySet
from django.db.models.functions import Collate

from apps.answercache.faq.content import Content
from apps.answercache.models import FaqEntry, Phrasing, PhrasingKind
from apps.core.errors import NotFound

_GENERATED = (PhrasingKind.GENERATED, PhrasingKind.GENERATED_COUNTER)


@dataclass(frozen=True)
class Saved:
    entry: FaqEntry
    content: Content


def live_entries() -> QuerySet[FaqEntry]:
    """Served or awaiting an answer: the entries that count toward the cap."""
    return FaqEntry.objects.filter(is_valid=True)


def exported_entries() -> QuerySet[FaqEntry]:
    """In the same order on every installation. Rewording a keyed entry does not move it."""
    return live_entries().order_by(Collate("key", "C"), Collate("question_text", "C"))


def staff_wordings() -> QuerySet[Phrasing]:
    return Phrasing.objects.filter(user=None).exclude(kind__in=_GENERATED)


def generated_wordings() -> QuerySet[Phrasing]:
    return Phrasing.objects.filter(user=None, kind__in=_GENERATED)


def load(entries: QuerySet[FaqEntry]) -> list[Saved]:
    found = list(entries if entries.ordered else entries.order_by("created_at", "question_text"))
    texts: defaultdict[tuple[UUID, str], list[str]] = defaultdict(list)
    wordings = staff_wordings().filter(entry__in=[entry.pk for entry in found]).order_by("id")
    for entry_id, kind, text in wordings.values_list("entry_id", "kind", "text"):
        texts[entry_id, kind].append(text)
    return [Saved(entry, _content(entry, texts)) for entry in found]


def load_one(entry_id: UUID) -> Saved:
    if found := load(FaqEntry.objects.filter(pk=entry_id)):
        return found[0]
    raise NotFound("There is no such FAQ entry.")


def _content(entry: FaqEntry, texts: defaultdict[tuple[UUID, str], list[str]]) -> Content:
    return Content(
        question=entry.question_text,
        answer=entry.answer_text,
        category=entry.category,
        phrasings=tuple(texts[entry.pk, PhrasingKind.STAFF]),
        counter_examples=tuple(texts[entry.pk, PhrasingKind.COUNTER]),
        is_pinned=entry.is_pinned,
        review_on=entry.review_on,
        key=entry.key,
        passage_ids=tuple(entry.passage_ids),
    )
