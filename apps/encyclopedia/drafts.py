"""A user's own drafts. Each is linked to its cached answer, and ends when that does."""

from dataclasses import replace
from datetime import datetime
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet

from apps.answercache.locks import lock_entry
from apps.answercache.types import Key
from apps.core.errors import Conflict
from apps.core.versions import lock_vault, read_versions
from apps.encyclopedia import library_drafts, selectors
from apps.encyclopedia.articles import fold_domain
from apps.encyclopedia.integrity import Integrity
from apps.encyclopedia.models import Entry, Status

_AS_CACHED = ("mode", "citations", "library_sources", "searched_vault", "created_at", "expires_at")


def add_draft(
    *, cache_entry_id: UUID, key: Key, domain: str | None, is_private: bool, integrity: Integrity
) -> UUID | None:
    """A new answer ends the older draft, even if it is not good enough to take its place."""
    topic = {"question_hash": key.query.hash, "domain": fold_domain(domain)}
    context = {"owner_id": key.user_id, "fingerprint": key.stored_fingerprint, **topic}
    vector = key.query.gist
    with transaction.atomic():
        lock_vault(key.user_id)
        cached = lock_entry(cache_entry_id)
        Entry.objects.filter(Q(**context) | Q(cache_entry=cache_entry_id)).delete()
        is_sound = integrity.score >= settings.DRAFT_WRITE_GATE and _nothing_changed(key)
        if not (cached and cached.is_valid and is_sound):
            return None
        sources = list(cached.source_documents.only("pk"))
        # Even "your documents do not say" tells something of a vault.
        has_searched = cached.searched_vault and key.versions.vault
        has_read = sources or has_searched or not library_drafts.cites_only_libraries(cached)
        draft = Entry.objects.create(
            **context,
            **{name: getattr(cached, name) for name in _AS_CACHED},
            cache_entry=cached,
            question=cached.question_text,
            answer=cached.answer_text,
            embedding=vector,
            embedder="" if vector is None else key.query.embedder.id,
            integrity=integrity.score,
            integrity_parts=integrity.parts,
            is_private=is_private or bool(has_read),
            updated_at=cached.created_at,
        )
        draft.source_documents.add(*sources)
    return draft.pk


def offer_for_review(*, user_id: int, entry_id: UUID, now: datetime) -> Entry:
    """Put a draft before staff, who decide whether anyone else is served it."""
    entry = selectors.get_entry(selectors.for_reader(user_id, now), entry_id)
    if entry.is_private:
        message = "This draft rests on your documents, profile, history or the FAQ, so it is yours."
        raise Conflict(message, code="private_draft")
    entry.is_offered = bool(
        selectors.own_drafts(user_id).filter(pk=entry_id).update(is_offered=True)
    )
    return entry


def retire(drafts: QuerySet[Entry], now: datetime) -> None:
    drafts.filter(owner__isnull=False).update(status=Status.RETIRED, updated_at=now)


def _nothing_changed(key: Key) -> bool:
    # The inventory is rewritten in the background, and no answer depends on its stamp.
    return replace(read_versions(key.user_id), inventory=key.versions.inventory) == key.versions
