"""Writes and withdraws a user's own drafts."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet

from apps.accounts.models import User
from apps.answercache import screening
from apps.answercache.matching.volatility import is_time_relative
from apps.answercache.types import Key
from apps.core import versions
from apps.core.errors import Conflict
from apps.core.normalize import question_hash
from apps.core.text import clean
from apps.encyclopedia import selectors
from apps.encyclopedia.integrity import Integrity
from apps.encyclopedia.models import Entry, Status
from apps.encyclopedia.topics import fold_domain
from apps.vault.models import Document


def write_draft(
    *,
    key: Key,
    domain: str | None,
    answer: str,
    citations: Sequence[dict[str, Any]],
    source_document_ids: Iterable[UUID | str],
    searched_vault: bool,
    is_private: bool,
    integrity: Integrity,
    now: datetime,
) -> UUID | None:
    """A new answer ends the older draft, even if it is not good enough to take its place."""
    older = selectors.own_drafts(key.user_id).filter(question_hash=key.query.hash)
    older = older.filter(fingerprint=key.fingerprint, domain=fold_domain(domain))
    if integrity.score < settings.DRAFT_WRITE_GATE or is_time_relative(key.query.text):
        retire(older, now)
        return None
    cited = [citation["document_id"] for citation in citations if citation.get("document_id")]
    sources = {UUID(str(pk)) for pk in [*source_document_ids, *cited]}
    # Even "your documents do not say" tells something of a vault.
    has_read_vault = bool(sources or citations or (searched_vault and key.versions.vault))
    draft = _blank_draft(key, fold_domain(domain), now)
    draft.answer, draft.citations = clean(answer), json.loads(json.dumps(citations, default=str))
    draft.integrity, draft.integrity_parts = integrity.score, integrity.parts
    draft.searched_vault, draft.is_private = searched_vault, is_private or has_read_vault
    return _save(key, draft, sources, older)


def withdraw(*, user_id: int, question: str, now: datetime, answer: str = "") -> None:
    """Stop serving the user their drafts for this question, or with this answer."""
    concerned = Q(question_hash=question_hash(question)) | Q(answer=clean(answer))
    retire(selectors.own_drafts(user_id).filter(concerned), now)


def offer_for_review(*, user_id: int, entry_id: UUID, now: datetime) -> Entry:
    """Put a draft before staff, who decide whether anyone else is served it."""
    entry = selectors.get_entry(selectors.for_reader(user_id, now), entry_id)
    if entry.is_private:
        message = "This draft was made from your documents, profile or history, so it stays yours."
        raise Conflict(message, code="private_draft")
    entry.is_offered = bool(
        selectors.own_drafts(user_id).filter(pk=entry_id).update(is_offered=True)
    )
    return entry


def retire(drafts: QuerySet[Entry], now: datetime) -> None:
    drafts.filter(owner__isnull=False).update(status=Status.RETIRED, updated_at=now)


def _blank_draft(key: Key, domain: str, now: datetime) -> Entry:
    query = key.query
    return Entry(
        owner_id=key.user_id,
        domain=domain,
        question=query.text,
        question_hash=query.hash,
        embedding=query.vector,
        embedder="" if query.vector is None else query.embedder.id,
        mode=key.mode,
        fingerprint=key.fingerprint,
        created_at=now,
        updated_at=now,
        expires_at=now + timedelta(days=settings.CACHE_EXPIRY_DAYS),
    )


@transaction.atomic
def _save(key: Key, draft: Entry, sources: set[UUID], older: QuerySet[Entry]) -> UUID | None:
    versions.lock_vault(key.user_id)
    if not User.objects.filter(pk=key.user_id).exists():
        transaction.set_rollback(True)
        return None
    retire(older, draft.created_at)
    # Read before the versions: if those stand still, the answer is newer than this override.
    draft.cleared_override = screening.newest_override()
    if not _is_current(key, sources):
        return None
    _make_room(key.user_id, draft.created_at)
    draft.save(force_insert=True)
    draft.source_documents.add(*Document.objects.filter(pk__in=sources).only("pk"))
    return draft.pk


def _is_current(key: Key, sources: set[UUID]) -> bool:
    # The inventory is rewritten in the background, and no answer depends on its stamp.
    current = replace(versions.read_versions(key.user_id), inventory=key.versions.inventory)
    readable = Document.objects.filter(user_id=key.user_id, pk__in=sources, searchable=True)
    return current == key.versions and readable.count() == len(sources)


def _make_room(user_id: int, now: datetime) -> None:
    live = selectors.own_drafts(user_id).filter(expires_at__gt=now).order_by("-created_at")
    kept = live.values("pk")[: settings.CACHE_USER_LIMIT - 1]
    Entry.objects.filter(owner_id=user_id).exclude(pk__in=kept).delete()
