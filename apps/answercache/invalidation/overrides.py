"""What staff answer outdates what users have cached for that question, in any wording."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Max

from apps.answercache import locks
from apps.answercache.invalidation.services import LONGEST_SOURCE, Cause, invalidate
from apps.answercache.lookup.candidates import Entry
from apps.answercache.matching import pairs
from apps.answercache.matching.verdicts import Verdict
from apps.answercache.models import (
    AnswerCache,
    Override,
    Phrasing,
    PhrasingKind,
)
from apps.core import sql, vectors
from apps.language.normalize import question_hash
from apps.language.terms import terms
from apps.providers.embedding.reembedding import reembed_questions
from apps.providers.query import Query
from apps.providers.types import ModelError

# Longer than any answer takes to write.
_IN_FLIGHT = timedelta(hours=1)
_SHARED_TERMS = 0.5

_EMBEDDED_ON_THE_WAY = 16
# An override that is made again takes a new id, so every entry is screened against it again.
_RECORD_OVERRIDES = """
    INSERT INTO answercache_override
        (text, question_hash, terms, embedding, embedder, source, created_at)
    SELECT DISTINCT ON (new.hash) new.text, new.hash, string_to_array(new.terms, ' '),
        p.embedding, coalesce(p.embedder, ''), %(source)s, %(now)s
    FROM unnest(%(texts)s::text[], %(hashes)s::text[], %(terms)s::text[]) new (text, hash, terms)
    LEFT JOIN answercache_phrasing p ON p.user_id IS NULL AND p.question_hash = new.hash
    ON CONFLICT (question_hash) DO UPDATE SET id = excluded.id, source = excluded.source,
        created_at = excluded.created_at, embedding = excluded.embedding,
        embedder = excluded.embedder
"""
# OFFSET forces one index probe a hash. Given a long list, the planner would scan the table.
_WITH_HASHES = """
    SELECT found.id FROM unnest(%s::varchar[]) wanted (hash), LATERAL (
        SELECT id FROM answercache_answercache
        WHERE scope = 'user' AND is_valid AND question_hash = wanted.hash OFFSET 0
    ) found
"""
_NEAREST = """
    WITH scanned AS MATERIALIZED (
        SELECT id, -(embedding <#> %(vector)s::halfvec) AS similarity FROM answercache_override
        WHERE id > %(after)s AND embedder = %(embedder)s
    )
    SELECT text, halfvec_send(embedding), source FROM scanned JOIN answercache_override USING (id)
    WHERE similarity >= %(floor)s ORDER BY similarity DESC LIMIT 8
"""


@transaction.atomic
def override_answers(*, questions: Sequence[str], source: str, now: datetime) -> None:
    """Outdate all users' answers to these questions. Call it in the transaction of the edit.

    The same wordings are invalidated here, and similar ones before they are next served (see
    `passes`), so the cost does not grow with the number of cached answers.
    """
    # Under the lock, overrides commit in the order of their ids.
    locks.lock_faq()
    hashes = [question_hash(question) for question in questions]
    texts = {"texts": list(questions), "terms": [" ".join(terms(text)) for text in questions]}
    origin = {"source": source[:LONGEST_SOURCE], "now": now}
    sql.execute(_RECORD_OVERRIDES, {**texts, **origin, "hashes": hashes})
    same = AnswerCache.objects.filter(pk__in=[pk for (pk,) in sql.rows(_WITH_HASHES, [hashes])])
    invalidate(same, Cause.OVERRIDDEN, now, source)
    Phrasing.objects.filter(kind=PhrasingKind.ALIAS, question_hash__in=hashes).delete()


def newest_override() -> int:
    return int(sql.rows("SELECT coalesce(max(id), 0) FROM answercache_override")[0][0])


def newest_settled_override(now: datetime) -> int:
    """The newest override that any answer finishing now must have been written after."""
    settled = Override.objects.filter(created_at__lt=now - _IN_FLIGHT)
    return int(settled.aggregate(newest=Max("id", default=0))["newest"])


def passes(entry: Entry, question: Query, now: datetime) -> bool:
    """Invalidates the entry, or records that it is clear, so each override is looked at once."""
    if entry.id is None or entry.is_global or entry.cleared_override >= entry.newest_override:
        return True
    entries = AnswerCache.objects.filter(pk=entry.id)
    source = overriding_source(question, entry.cleared_override)
    if source is None:
        entries.update(cleared_override=entry.newest_override)
        return True
    invalidate(entries, Cause.OVERRIDDEN, now, source)
    return False


def overriding_source(question: Query, after: int) -> str | None:
    """Where staff have answered this question, in any wording, since the override `after`."""
    unembedded = Override.objects.filter(id__gt=after, embedder="")[:_EMBEDDED_ON_THE_WAY]
    with suppress(ModelError):
        few = Override.objects.filter(pk__in=unembedded)
        reembed_questions(few, deadline_seconds=settings.QUERY_EMBEDDING_SECONDS)
    return _by_vector(question, after) or _by_words(question, after)


def _by_vector(question: Query, after: int) -> str | None:
    if question.gist is None:
        return None
    embedder_id = question.embedder.id
    scan = {"vector": vectors.literal(question.gist), "embedder": embedder_id, "after": after}
    floor, allowance = pairs.candidate_floor(embedder_id), pairs.Allowance()
    for text, packed, source in sql.rows(_NEAREST, {**scan, "floor": floor}):
        answered = Query(text).adopt(vectors.from_binary(packed), embedder_id)
        if pairs.compare(answered, question, allowance=allowance).verdict is not Verdict.DIFFERENT:
            return str(source)
    return None


def _by_words(question: Query, after: int) -> str | None:
    """For the same wording, and for overrides whose vectors cannot be compared with this one."""
    newer = Override.objects.filter(id__gt=after)
    if same := newer.filter(question_hash=question.hash).values_list("source").first():
        return same[0]
    if question.gist is not None:
        newer = newer.exclude(embedder=question.embedder.id)
    asked = set(terms(question.text))
    for answered, source in newer.filter(terms__overlap=list(asked)).values_list("terms", "source"):
        if len(asked & set(answered)) >= _SHARED_TERMS * len(asked | set(answered)):
            return source
    return None
