"""Fits the FAQ matcher and stores it. Serving never waits for this; see `index.py`."""

from collections.abc import Mapping
from datetime import datetime

from django.conf import settings
from django.db import transaction

from apps.answercache import locks
from apps.answercache.faq import answers, wordings
from apps.answercache.faq.wordings import Wording
from apps.answercache.matching import faq_model
from apps.answercache.matching.faq_model import Example
from apps.answercache.models import FaqFit, Phrasing
from apps.core import versions
from apps.providers import registry
from apps.providers.embedding.reembedding import reembed_questions


def refit(*, now: datetime) -> bool:
    """False if the stored fit was still good. Call it outside a transaction: it may embed."""
    embedder_id, budget = registry.embedder().id, settings.ERROR_BUDGET
    version = versions.read_versions(None).faq
    stored = FaqFit.objects.filter(embedder=embedder_id, error_budget=budget)
    # A fit of format 1 holds no answers.
    if not version or stored.filter(faq_version=version).exclude(answers={}).exists():
        return False
    reembed_questions(Phrasing.objects.filter(user=None))
    served = wordings.served_wordings(embedder_id)
    texts = answers.served_answers()
    same = stored.filter(wordings=wordings.digests(served), answers=answers.digests(texts))
    if same.update(faq_version=version):
        return False
    _save(fit_of(served, texts, embedder_id, budget), version, now)
    return True


def fit_of(
    served: list[Wording], texts: Mapping[str, str], embedder_id: str, budget: float
) -> FaqFit:
    """Unsaved. `texts` holds each entry's answer."""
    examples = [
        Example(wording.entry_id, wording.text, wording.vector, wording.is_counter)
        for wording in served
        if wording.vector is not None
    ]
    model = faq_model.fit(
        examples, budget, embedder_id=embedder_id, answers=answers.embedded(texts)
    )
    digests = {"wordings": wordings.digests(served), "answers": answers.digests(texts)}
    return FaqFit(embedder=embedder_id, data=model.to_bytes(), error_budget=budget, **digests)


@transaction.atomic
def _save(fit: FaqFit, fitted_version: int, now: datetime) -> None:
    """A fit that an edit overtook is still good for the entries that the edit left alone."""
    locks.lock_faq()
    is_current = versions.read_versions(None).faq == fitted_version
    versions.bump_shared("faq")
    fit.faq_version = versions.read_versions(None).faq if is_current else None
    fit.fitted_at = now
    fit.save()
    FaqFit.objects.exclude(pk=fit.pk).delete()
