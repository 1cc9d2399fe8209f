"""Invalidation on command. It reaches users' entries only; staff retire global ones."""

from datetime import datetime

from django.conf import settings

from apps.answercache.invalidation.closeness import questions_of
from apps.answercache.invalidation.services import Cause, invalidate
from apps.answercache.models import AnswerCache
from apps.language.terms import terms
from apps.providers.embedding.scale import scale_named
from apps.providers.query import Query


def invalidate_topic(*, user_id: int, topic: Query, now: datetime) -> int:
    """Entries whose question is near the topic, or whose text holds all of its terms."""
    own = AnswerCache.objects.filter(user_id=user_id, is_valid=True)
    wanted = set(terms(topic.text))
    texts = own.values_list("pk", "question_text", "answer_text")
    ids = {pk for pk, *both in texts if wanted and wanted <= set(terms(" ".join(both)))}
    if topic.vector is not None:
        near = scale_named(topic.embedder.id).raw(settings.CACHE_TOPIC_SIMILARITY)
        ids |= {
            question.entry_id
            for question in questions_of(user_id, topic.embedder.id)
            if question.vector is not None and question.vector @ topic.vector >= near
        }
    return invalidate(own.filter(pk__in=ids), Cause.TOPIC, now)


def invalidate_all(*, user_id: int, now: datetime) -> int:
    own = AnswerCache.objects.filter(user_id=user_id)
    return invalidate(own, Cause.CLEARED, now)


def users_with_entries() -> list[int]:
    own = AnswerCache.objects.filter(user__isnull=False, is_valid=True)
    return list(own.values_list("user_id", flat=True).distinct())
