"""Frees an answer from its conversation, on the fast model's word that it used none of it."""

from uuid import UUID

from django.conf import settings

from apps.answercache.invalidation.conversations import free
from apps.answercache.models import AnswerCache
from apps.answercache.types import unbound
from apps.chat.conversations.history import from_conversation
from apps.core import prompts
from apps.providers.choice import choose
from apps.providers.run import Run


def free_if_independent(*, entry_id: UUID) -> None:
    """With no model, a failure, or a history that we do not hold, the answer stays bound."""
    entry = AnswerCache.objects.filter(pk=entry_id, is_valid=True).first()
    if entry is None or entry.user_id is None or entry.source_conversation_id is None:
        return
    fingerprint, digest = unbound(entry.fingerprint)
    held = from_conversation(entry.user_id, entry.source_conversation_id, before=entry.created_at)
    versions = (held, held.without(entry.question_text))
    history = next((each for each in versions if each.pairs and each.digest() == digest), None)
    if history is None:
        return
    shown = {"pairs": history.pairs, "question": entry.question_text, "answer": entry.answer_text}
    verdict = choose(
        system=prompts.render("chat/independence"),
        message=prompts.render("chat/independence_input", **shown),
        field="conversation",
        among=["used", "unused"],
        seconds=settings.LATE_JUDGE_SECONDS,
        run=Run(),
    )
    if verdict == "unused":
        free(entry=entry, fingerprint=fingerprint)
