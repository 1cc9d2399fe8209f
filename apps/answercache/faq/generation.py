"""Has the fast model write phrasings and counter-examples for entries that have few."""

import logging
from datetime import datetime

from django.conf import settings
from django.db import transaction
from django.db.models import Count, Q, QuerySet

from apps.answercache.faq import vetting
from apps.answercache.faq.selectors import generated_wordings
from apps.answercache.locks import lock_faq
from apps.answercache.matching.faq_ranking import ENOUGH_WORDINGS
from apps.answercache.models import FaqEntry, Phrasing, PhrasingKind
from apps.core import prompts, versions
from apps.core.text import truncate_to_tokens
from apps.providers import registry
from apps.providers.run import Run
from apps.providers.structured import ask_json
from apps.providers.types import ChatModel, ChatRequest, Message, ModelError, ModelRejected

logger = logging.getLogger(__name__)

_PHRASINGS, _COUNTER_EXAMPLES = 10, 4
_ENTRIES_A_RUN = 20
_ANSWER_TOKENS = 500
_TEXTS = {"type": "array", "items": {"type": "string"}}
_SCHEMA = {
    "type": "object",
    "properties": {"phrasings": _TEXTS, "counter_examples": _TEXTS},
    "required": ["phrasings", "counter_examples"],
    "additionalProperties": False,
}


def is_due() -> bool:
    if not settings.FAQ_MODEL_PHRASINGS:
        return generated_wordings().exists()
    return registry.fast_model() is not None and bool(_due())


def catch_up(*, now: datetime) -> bool:
    """Whether it got anywhere. With the setting off, it takes back what the model wrote."""
    if not settings.FAQ_MODEL_PHRASINGS:
        FaqEntry.objects.filter(is_phrased=True).update(is_phrased=False)
        return remove(generated_wordings())
    if (model := registry.fast_model()) is None:
        return False
    tried = []
    try:
        for entry in _due()[:_ENTRIES_A_RUN]:
            tried.append(_write_for(entry, model, now))
    except ModelError as error:
        # The beat comes back to it.
        logger.warning("Could not write FAQ phrasings: %s", error.code)
        return False
    return any(tried)


@transaction.atomic
def remove(wordings: QuerySet[Phrasing]) -> bool:
    """They are not written again until the entry's question or answer changes."""
    if not wordings.exists():
        return False
    lock_faq()
    wordings.delete()
    versions.bump_shared("faq")
    return True


def _due() -> list[FaqEntry]:
    by_staff = Count("phrasings", filter=Q(phrasings__kind=PhrasingKind.STAFF))
    counted = FaqEntry.objects.served().filter(is_phrased=False).annotate(phrasing_count=by_staff)
    return list(counted.filter(phrasing_count__lt=ENOUGH_WORDINGS - 1).order_by("-hit_count"))


def _as_read(entry: FaqEntry) -> QuerySet[FaqEntry]:
    texts = {"question_text": entry.question_text, "answer_text": entry.answer_text}
    return FaqEntry.objects.served().filter(pk=entry.pk, **texts)


def _write_for(entry: FaqEntry, model: ChatModel, now: datetime) -> bool:
    """A refusal, or a reply that cannot be used, counts as the one try; an outage does not."""
    unclaimed = _as_read(entry).filter(is_phrased=False)
    if not unclaimed.update(is_phrased=True):
        return False
    try:
        rows = _vetted(entry, model, now)
    except ModelError as error:
        if error.code == ModelRejected.code:
            return True
        _as_read(entry).update(is_phrased=False)
        raise
    with transaction.atomic():
        lock_faq()
        if rows and _as_read(entry).exists():
            Phrasing.objects.bulk_create(rows, ignore_conflicts=True)
            versions.bump_shared("faq")
    return True


def _vetted(entry: FaqEntry, model: ChatModel, now: datetime) -> list[Phrasing]:
    vetter = vetting.Vetter(entry)
    shown = {
        "question": entry.question_text,
        "answer": truncate_to_tokens(entry.answer_text, _ANSWER_TOKENS),
        "neighbours": vetter.neighbours,
    }
    counts = {"phrasings": _PHRASINGS, "counter_examples": _COUNTER_EXAMPLES}
    request = ChatRequest(
        system=prompts.render("answercache/phrasings", **counts),
        messages=[Message("user", prompts.render("answercache/phrasings_input", **shown))],
        max_tokens=1000,
        json_schema=_SCHEMA,
    )
    reply = ask_json(model, request, Run()) or {}
    phrasings = vetter.phrasings(reply.get("phrasings", [])[:_PHRASINGS])
    counters = vetter.counter_examples(reply.get("counter_examples", [])[:_COUNTER_EXAMPLES])
    kinds = {PhrasingKind.GENERATED: phrasings, PhrasingKind.GENERATED_COUNTER: counters}
    return [
        Phrasing.of(it.text, it.gist, it.embedder.id, entry=entry, kind=kind, created_at=now)
        for kind, queries in kinds.items()
        for it in queries
    ]
