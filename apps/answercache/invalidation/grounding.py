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
    facts = row.values_list("curated_sources", "source_conversation_id").first()
    recorded, conversation_id = facts or (None, None)
    if recorded is not None or conversation_id:
        if question.gist is None:
            # Nothing can be found near it, so only an answer that had no such source is trusted.
            return not recorded
        if not _holds(entry, recorded, curated.near(question, versions, domain)):
            invalidate(row, Cause.CURATED_CHANGED, now)
            return False
    row.update(curated_stamp=curated.stamp(versions))
    return True


def _holds(entry: Entry, recorded: dict[str, str] | None, near: list[curated.Curated]) -> bool:
    """Format 1 recorded no such sources, so its answers go by date."""
    if recorded is None:
        return all(each.written_at <= entry.answered_at for each in near)
    return recorded == curated.digests(near)
