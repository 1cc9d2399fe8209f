"""Entries made as the product makes them, and lookups as the pipeline runs them."""

from datetime import timedelta
from uuid import uuid4

import factory
from django.db import transaction
from django.utils import timezone

from apps.answercache import storing
from apps.answercache.faq import writing
from apps.answercache.lookup.admission import Lookup
from apps.answercache.lookup.tiers import EXACT, SIMILAR
from apps.answercache.matching.faq_model import FaqModel
from apps.answercache.models import AnswerCache, FaqEntry, FaqFit, Phrasing, PhrasingKind
from apps.answercache.quality import feedback
from apps.answercache.types import Key, Options
from apps.core.modes import Mode
from apps.core.versions import read_versions
from apps.language.normalize import question_hash
from apps.providers import registry
from apps.providers.query import Query
from apps.providers.run import Run

# Pairs that the matcher is sure of, and unsure of.
EXPORT, EXPORT_REWORDED = "How can I export my notes?", "How do I export my notes?"
EXPORT_LOOSELY = "Can I export my notes?"


class FaqEntryFactory(factory.django.DjangoModelFactory):
    class Meta:
        model = FaqEntry

    scope = "global"
    question_text = factory.Sequence(lambda number: f"What is feature {number}?")
    question_hash = factory.LazyAttribute(lambda entry: question_hash(entry.question_text))
    answer_text = "The staff's answer."


def later(**span):
    return timezone.now() + timedelta(**span)


def key_for(user, question, mode=Mode.QUICK, fingerprint="plain"):
    return Key(user.pk, Query(question), mode, fingerprint, read_versions(user.pk))


def cached(
    user,
    question,
    answer="The user's answer.",
    *,
    mode=Mode.QUICK,
    fingerprint="plain",
    sources=(),
    now=None,
    **facts,
):
    stored = storing.store(
        key=key_for(user, question, mode, fingerprint),
        answer=answer,
        source_document_ids=[document.pk for document in sources],
        now=now or timezone.now(),
        **facts,
    )
    assert stored.entry_id, stored.reason
    return AnswerCache.objects.get(pk=stored.entry_id)


def find(user, question, *, mode=Mode.QUICK, fingerprint="plain", now=None, **options):
    key = key_for(user, question, mode, fingerprint)
    return Lookup(key, Options(**options), Run(), now or timezone.now()).find([EXACT, SIMILAR])


def published(question, answer="The staff's answer.", *, phrasings=(), counters=(), **fields):
    entry = FaqEntryFactory(question_text=question, answer_text=answer, **fields)
    add_wordings(entry, PhrasingKind.QUESTION, [question])
    add_wordings(entry, PhrasingKind.STAFF, phrasings)
    add_wordings(entry, PhrasingKind.COUNTER, counters)
    return edit(entry)


def add_wordings(entry, kind, texts):
    for query in map(Query, texts):
        Phrasing.of(query.text, query.vector, query.embedder.id, entry=entry, kind=kind).save()


@transaction.atomic
def edit(entry, **changes):
    FaqEntry.objects.filter(pk=entry.pk).update(**changes)
    writing.publish(entry_ids=[entry.pk], source="test", now=timezone.now())
    entry.refresh_from_db()
    return entry


def vote(user, entry, *, accepted, explicit=True, answer_id=None, **details):
    defaults = {"is_correction": explicit and not accepted, "was_similar": False}
    feedback.record_feedback(
        user_id=user.pk,
        entry_id=entry.pk,
        answer_id=answer_id or uuid4(),
        accepted=accepted,
        explicit=explicit,
        **{**defaults, "question": entry.question_text, "now": timezone.now(), **details},
    )


def triggers(entry):
    return list(entry.events.values_list("trigger_type", flat=True))


def fitted_model():
    fit = FaqFit.objects.filter(embedder=registry.embedder().id).first()
    return FaqModel.from_bytes(bytes(fit.data)) if fit else None
