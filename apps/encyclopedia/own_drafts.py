"""A user's draft is a second copy of a cached answer, so it must never outlast the truth of it."""

from datetime import datetime

from django.conf import settings
from django.db.models import Q

from apps.answercache import confidence, judge, screening
from apps.answercache.matching.pairs import candidate_floor
from apps.answercache.models import AnswerCache
from apps.answercache.types import Key
from apps.core import sql
from apps.core.modes import Mode
from apps.core.vectors import literal
from apps.encyclopedia import drafts
from apps.encyclopedia.models import Entry, Status
from apps.encyclopedia.shared_index import NEAREST
from apps.providers.query import Query
from apps.providers.run import Run

_LIVE = """
    FROM encyclopedia_entry
    WHERE owner_id = %(user)s AND status = 'draft' AND fingerprint = %(fingerprint)s
        AND domain = %(domain)s AND mode = ANY(%(modes)s) AND expires_at > %(now)s
"""
_BY_WORDING = sql.Prepared(f"""
    SELECT id, question_hash = %(hash)s {_LIVE} ORDER BY 2 DESC, created_at DESC LIMIT 1
""")
_BY_VECTOR = f"""
    WITH scanned AS MATERIALIZED (
        SELECT id, created_at, -(embedding <#> %(vector)s::halfvec) AS similarity
        {_LIVE} AND embedder = %(embedder)s
    )
    SELECT id FROM scanned WHERE similarity >= %(floor)s
    ORDER BY similarity DESC, created_at DESC LIMIT {NEAREST}
"""


def candidates(key: Key, domain: str, now: datetime) -> list[Entry]:
    """One query, and no embedding, for a user who has no drafts in this context."""
    query = key.query
    modes = [mode.value for mode in Mode(key.mode).and_deeper]
    context = {"user": key.user_id, "fingerprint": key.fingerprint, "domain": domain}
    scope = {**context, "modes": modes, "now": now}
    if not (first := sql.rows(_BY_WORDING, {**scope, "hash": query.hash})):
        return []
    newest, is_exact = first[0]
    rows = [(newest,)] if is_exact else []
    if not is_exact and query.vector is not None:
        scan = {"vector": literal(query.vector), "embedder": query.embedder.id}
        rows = sql.rows(_BY_VECTOR, {**scope, **scan, "floor": candidate_floor(query.embedder.id)})
    found = Entry.objects.in_bulk([pk for (pk,) in rows])
    return [found[pk] for (pk,) in rows if pk in found]


def still_stands(draft: Entry, question: Query, run: Run, now: datetime) -> bool:
    """Retires a draft that is out of date. `question` is the draft's own."""
    standing = confidence.Standing(1.0, None, draft.created_at, draft.created_at, draft.expires_at)
    is_spent = confidence.is_spent(standing, now, retire_under=settings.CACHE_RETIRE_CONFIDENCE)
    live = Entry.objects.filter(pk=draft.pk, status=Status.DRAFT)
    if is_spent or _is_superseded(draft) or _is_overridden(draft, question):
        drafts.retire(live, now)
        return False
    if not (confidence.needs_revalidation(standing, now) and judge.is_set()):
        return True
    texts = {"cached_question": draft.question, "cached_answer": draft.answer}
    return judge.confirms(**texts, asked=question, run=run) and live.exists()


def _is_superseded(draft: Entry) -> bool:
    """Whatever took the cached answer out of service, or replaced it, ends the draft too."""
    cached = AnswerCache.objects.filter(
        Q(user_id=draft.owner_id), question_hash=draft.question_hash
    )
    was_invalidated = Q(invalidated_at__gte=draft.created_at)
    is_newer = Q(created_at__gt=draft.created_at, fingerprint=draft.fingerprint)
    return cached.filter(was_invalidated | (is_newer & ~Q(answer_text=draft.answer))).exists()


def _is_overridden(draft: Entry, question: Query) -> bool:
    newest = screening.newest_override()
    if newest <= draft.cleared_override:
        return False
    if screening.overriding_source(question, draft.cleared_override) is not None:
        return True
    Entry.objects.filter(pk=draft.pk).update(cleared_override=newest)
    return False
