"""A user's answer falls when what staff have written on its subject changes.

Each is checked before it is next served, so an edit costs the same however many there are.
"""

from datetime import datetime

from apps.answercache.invalidation.services import Cause, invalidate
from apps.answercache.lookup import curated
from apps.answercache.lookup.candidates import Entry
from apps.answercache.models import AnswerCache
from apps.core.versions import Versions
from apps.providers.query import Query


def passes(entry: Entry, question: Query, versions: Versions, domain: str, now: datetime) -> bool:
    """Invalidates the entry, or records that it holds, so each change is looked at once."""
    if entry.id is None or entry.is_global or entry.curated_stamp == curated.stamp(versions):
        return True
    row = AnswerCache.objects.filter(pk=entry.id)
    recorded = row.values_list("curated_sources", flat=True).first()
    if question.gist is None:
        # Nothing can be found near it, so only an answer that had no such source is trusted.
        return not recorded
    near = curated.near(question, versions, domain)
    current = curated.digests(near)
    if recorded is None:
        holds = all(each.written_at <= entry.answered_at for each in near)
    else:
        holds = recorded == current
    if holds:
        row.update(curated_stamp=curated.stamp(versions), curated_sources=current)
    else:
        invalidate(row, Cause.CURATED_CHANGED, now)
    return holds
