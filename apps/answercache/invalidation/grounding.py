"""A user's answer falls when what staff have written on its subject, or keep in a library, changes.

Each is checked before it is next served, so an edit costs the same however many there are.
One that a client made has no record of the staff's entries, which it yields to only by `overrides`.
"""

from collections.abc import Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

from django.utils import timezone

from apps.answercache import signals
from apps.answercache.invalidation.services import ERASED, Cause, invalidate
from apps.answercache.lookup import curated
from apps.answercache.lookup.candidates import Entry
from apps.answercache.models import AnswerCache
from apps.answercache.types import Key
from apps.providers.query import Query
from apps.vault.libraries.access import Readable

_FACTS = ("curated_sources", "source_conversation_id", "library_digest")


def passes(entry: Entry, question: Query, key: Key, domain: str, now: datetime) -> bool:
    """Invalidates the entry, or records that it holds, so each change is looked at once."""
    if entry.id is None or entry.is_global:
        return True
    if entry.curated_stamp == (stamp := curated.stamp(key.versions, key.libraries.stamp)):
        return True
    row = AnswerCache.objects.filter(pk=entry.id)
    recorded, conversation_id, digest = row.values_list(*_FACTS).first() or (None, None, None)
    if not _libraries_hold(entry, digest, question, key.libraries):
        invalidate(row, Cause.LIBRARY_CHANGED, now)
        return False
    if recorded is not None or conversation_id:
        if question.gist is None:
            # Nothing can be found near it, so only an answer that had no such source is trusted.
            return not recorded
        near = curated.near(question, key.versions, domain, libraries=key.libraries)
        if not _holds(entry, recorded, near):
            invalidate(row, Cause.CURATED_CHANGED, now)
            return False
    row.update(curated_stamp=stamp)
    return True


def erase_library_text(*, document_ids: Sequence[UUID], **_: Any) -> None:
    made_from = AnswerCache.objects.filter(
        library_sources__has_any_keys=list(map(str, document_ids))
    )
    invalidate(made_from, Cause.SOURCE_DELETED, timezone.now())
    made_from.update(**ERASED, library_sources=None)


def _holds(entry: Entry, recorded: dict[str, str] | None, near: list[curated.Curated]) -> bool:
    """Format 1 recorded no such sources, so its answers go by date."""
    if recorded is None:
        return all(each.written_at <= entry.answered_at for each in near)
    return recorded == curated.digests(near)


def _libraries_hold(entry: Entry, digest: str | None, question: Query, libraries: Readable) -> bool:
    """All that it was made from may still be read, and its question finds the same passages."""
    if not libraries.still_has(entry.library_sources):
        return False
    if digest is None or not libraries:
        return not digest
    [(_, found)] = signals.library_digest_wanted.send(Entry, libraries=libraries, query=question)
    return found == digest
