"""The vectors of the entries' answers, which the matcher reads beside their wordings."""

import hashlib
from collections.abc import Mapping

from apps.answercache.matching.faq_model import FaqModel
from apps.answercache.models import FaqEntry, FaqFit
from apps.core.vectors import Vector
from apps.providers import registry


def served_answers() -> dict[str, str]:
    rows = FaqEntry.objects.served().values_list("pk", "answer_text")
    return {str(entry_id): answer for entry_id, answer in rows}


def digests(answers: Mapping[str, str]) -> dict[str, str]:
    return {key: hashlib.sha256(text.encode()).hexdigest()[:16] for key, text in answers.items()}


def embedded(answers: Mapping[str, str]) -> dict[str, Vector]:
    """By entry. The stored fit has those that did not change."""
    embedder, vectors = registry.embedder(), {}
    if fit := FaqFit.objects.filter(embedder=embedder.id).first():
        model = FaqModel.from_bytes(fit.data)
        same = {key for key, _ in digests(answers).items() & fit.answers.items()}
        known = zip(model.entry_ids, model.answers, strict=True)
        vectors = {key: vector for key, vector in known if key in same}
    if missing := [key for key in answers if key not in vectors]:
        vectors |= zip(missing, embedder.embed([answers[key] for key in missing]), strict=True)
    return vectors
