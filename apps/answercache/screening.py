"""Checks a user's entry against what staff have answered since it was last checked."""

from datetime import datetime, timedelta

from django.db.models import Max

from apps.answercache import invalidation, reembedding
from apps.answercache.candidates import Entry
from apps.answercache.matching import pairs
from apps.answercache.matching.verdicts import Verdict
from apps.answercache.models import AnswerCache, InvalidationTrigger, Override
from apps.core import sql, vectors
from apps.core.terms import terms
from apps.providers.query import Query

# Longer than any answer takes to write.
_IN_FLIGHT = timedelta(hours=1)
_SHARED_TERMS = 0.5

_NEAREST = """
    WITH scanned AS MATERIALIZED (
        SELECT id, -(embedding <#> %(vector)s::halfvec) AS similarity FROM answercache_override
        WHERE id > %(after)s AND embedder = %(embedder)s
    )
    SELECT text, halfvec_send(embedding), source FROM scanned JOIN answercache_override USING (id)
    WHERE similarity >= %(floor)s ORDER BY similarity DESC LIMIT 8
"""


def newest_override() -> int:
    return int(sql.rows("SELECT coalesce(max(id), 0) FROM answercache_override")[0][0])


def newest_settled_override(now: datetime) -> int:
    """The newest override that any answer finishing now must have been written after."""
    settled = Override.objects.filter(created_at__lt=now - _IN_FLIGHT)
    return int(settled.aggregate(newest=Max("id", default=0))["newest"])


def passes(entry: Entry, question: Query, now: datetime) -> bool:
    """Invalidates the entry, or records that it is clear, so each override is looked at once."""
    if entry.is_global or entry.cleared_override >= entry.newest_override:
        return True
    entries = AnswerCache.objects.filter(pk=entry.id)
    source = overriding_source(question, entry.cleared_override)
    if source is None:
        entries.update(cleared_override=entry.newest_override)
        return True
    trigger, reason = InvalidationTrigger.MANUAL, invalidation.OVERRIDDEN
    invalidation.invalidate(entries, trigger=trigger, reason=reason, source=source, now=now)
    return False


def overriding_source(question: Query, after: int) -> str | None:
    """Where staff have answered this question, in any wording, since the override `after`."""
    reembedding.embed_few(Override.objects.filter(id__gt=after))
    return _by_vector(question, after) or _by_words(question, after)


def _by_vector(question: Query, after: int) -> str | None:
    if question.vector is None:
        return None
    embedder_id = question.embedder.id
    scan = {"vector": vectors.literal(question.vector), "embedder": embedder_id, "after": after}
    floor = pairs.candidate_floor(embedder_id)
    for text, packed, source in sql.rows(_NEAREST, {**scan, "floor": floor}):
        answered = Query(text).adopt(vectors.from_binary(packed), embedder_id)
        if pairs.compare(answered, question).verdict is not Verdict.DIFFERENT:
            return str(source)
    return None


def _by_words(question: Query, after: int) -> str | None:
    """For the same wording, and for overrides whose vectors cannot be compared with this one."""
    newer = Override.objects.filter(id__gt=after)
    if same := newer.filter(question_hash=question.hash).values_list("source").first():
        return same[0]
    if question.vector is not None:
        newer = newer.exclude(embedder=question.embedder.id)
    asked = set(terms(question.text))
    for answered, source in newer.filter(terms__overlap=list(asked)).values_list("terms", "source"):
        if len(asked & set(answered)) >= _SHARED_TERMS * len(asked | set(answered)):
            return source
    return None
