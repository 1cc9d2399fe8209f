"""A user's answer falls when what staff have written on its subject changes.

Each is checked before it is next served, so an edit costs the same however many there are.
One that a client made has no record of such sources, and falls only by `overrides`.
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
    if recorded is not None:
        if question.gist is None:
            # Nothing can be found near it, so only an answer that had no such source is trusted.
            return not recorded
        if recorded != curated.digests(curated.near(question, versions, domain)):
            invalidate(row, Cause.CURATED_CHANGED, now)
            return False
    row.update(curated_stamp=curated.stamp(versions))
    return True
