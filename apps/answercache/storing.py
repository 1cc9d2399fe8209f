"""Stores a user's answer, unless what it was made from has changed since."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet

from apps.accounts.models import User
from apps.answercache.invalidation import overrides
from apps.answercache.lookup import curated
from apps.answercache.models import AnswerCache, AnswerCacheScope, Phrasing, PhrasingKind
from apps.answercache.quality.rejection import is_rejected
from apps.answercache.types import Key, LibraryBasis, Stored
from apps.core import versions
from apps.core.text import clean
from apps.language.turns.novelty import asks_for_something_new
from apps.language.turns.time_relative import is_time_relative
from apps.vault.libraries.access import readable_by
from apps.vault.models import Document

_RENEWED = (
    *("citations", "searched_vault", "found_nothing", "quoted", "uncited", "needs_review"),
    *("source_conversation_id", "tokens", "cleared_override", "vault_version"),
    *("curated_sources", "curated_stamp", "library_digest", "library_sources"),
    *("created_at", "last_used_at", "last_validated_at", "expires_at"),
)


def store(
    *,
    key: Key,
    answer: str,
    now: datetime,
    citations: Sequence[dict[str, Any]] = (),
    source_document_ids: Iterable[UUID | str] = (),
    searched_vault: bool = False,
    found_nothing: bool = False,
    conversation_id: UUID | None = None,
    tokens: int = 0,
    quoted: bool = False,
    uncited: bool = False,
    needs_review: bool = False,
    covers_vault: bool = False,
    curated_sources: Mapping[str, str] | None = None,
    library: LibraryBasis | None = None,
) -> Stored:
    """Replaces the entry of the same key. Call it outside a transaction: it may embed."""
    if is_time_relative(key.query.text):
        return Stored(None, "time_relative")
    if asks_for_something_new(key.query.text):
        return Stored(None, "asks_for_something_new")
    if not clean(answer).strip():
        return Stored(None, "empty_answer")
    library = library or LibraryBasis()
    if library.sources and not readable_by(key.user_id).still_has(library.sources):
        return Stored(None, "source_changed")
    own = (citation for citation in citations if not citation.get("library"))
    cited = [citation["document_id"] for citation in own if citation.get("document_id")]
    entry = AnswerCache(
        **_key_fields(key),
        question_text=key.query.text,
        answer_text=clean(answer),
        citations=[{name: _plain(value) for name, value in each.items()} for each in citations],
        searched_vault=searched_vault,
        found_nothing=found_nothing,
        quoted=quoted,
        uncited=uncited,
        needs_review=needs_review,
        vault_version=key.versions.vault if covers_vault else None,
        source_conversation_id=conversation_id,
        tokens=tokens,
        curated_sources=curated_sources,
        # With no vector nothing could be found near it, so it is checked when next looked up.
        curated_stamp=0 if key.query.gist is None else curated.stamp(key.versions, library.stamp),
        library_digest=library.digest,
        library_sources=dict(library.sources) or None,
        created_at=now,
        last_used_at=now,
        last_validated_at=now,
        expires_at=now + timedelta(days=settings.CACHE_EXPIRY_DAYS),
    )
    query = key.query
    owner = {"entry": entry, "user_id": key.user_id, "kind": PhrasingKind.QUESTION}
    question = Phrasing.of(query.text, query.gist, query.embedder.id, created_at=now, **owner)
    return _write(key, entry, question, {UUID(str(pk)) for pk in [*source_document_ids, *cited]})


@transaction.atomic
def _write(key: Key, entry: AnswerCache, question: Phrasing, sources: set[UUID]) -> Stored:
    versions.lock_vault(key.user_id)
    # Read before the versions: if those stand still, the answer is newer than this override.
    entry.cleared_override = overrides.newest_override()
    current = versions.read_versions(key.user_id)
    documents = list(Document.objects.filter(user_id=key.user_id, pk__in=sources))
    if reason := _refusal(key, current, entry) or _source_refusal(documents, len(sources)):
        transaction.set_rollback(True)
        return Stored(None, reason)
    if (current.faq, current.encyclopedia) != (key.versions.faq, key.versions.encyclopedia):
        entry.cleared_override = overrides.newest_settled_override(entry.created_at)
    valid = AnswerCache.objects.filter(user_id=key.user_id, is_valid=True)
    older = valid.filter(**_key_fields(key)).select_for_update().first()
    if older and older.answer_text == entry.answer_text:
        return _renew(older, entry, question, documents)
    if older:
        older.delete()
    evict(valid.order_by("-last_used_at", "-created_at")[settings.CACHE_USER_LIMIT - 1 :])
    entry.save(force_insert=True)
    question.save()
    entry.source_documents.add(*documents)
    return Stored(entry.pk)


def _renew(
    older: AnswerCache, entry: AnswerCache, question: Phrasing, documents: list[Document]
) -> Stored:
    """The same answer again keeps its hits, votes and aliases."""
    facts = {name: getattr(entry, name) for name in _RENEWED}
    AnswerCache.objects.filter(pk=older.pk).update(**facts)
    if question.embedder:
        wording = older.phrasings.filter(kind=PhrasingKind.QUESTION)
        wording.update(embedding=question.embedding, embedder=question.embedder)
    older.source_documents.set(documents)
    return Stored(older.pk)


def _refusal(key: Key, current: versions.Versions, entry: AnswerCache) -> str:
    if not User.objects.filter(pk=key.user_id).exists():
        return "account_closed"
    if current.vault != key.versions.vault:
        return "vault_changed"
    if (current.profile, current.knowledge) != (key.versions.profile, key.versions.knowledge):
        return "context_changed"
    return "called_wrong" if is_rejected(key.user_id, entry.answer_text) else ""


def _source_refusal(documents: Collection[Document], wanted: int) -> str:
    if len(documents) < wanted:
        return "unknown_source"
    return "" if all(document.searchable for document in documents) else "source_not_indexed"


def evict(entries: QuerySet[AnswerCache]) -> None:
    if ids := list(entries.values_list("pk", flat=True)):
        doomed = AnswerCache.objects.filter(pk__in=ids)
        # Locked first, so that no vote or audit is hung on an entry while it goes.
        list(doomed.select_for_update().order_by("pk").values_list("pk"))
        doomed.delete()


def _key_fields(key: Key) -> dict[str, Any]:
    return {
        "scope": AnswerCacheScope.USER,
        "user_id": key.user_id,
        "question_hash": key.query.hash,
        "fingerprint": key.stored_fingerprint,
        "mode": key.mode,
    }


def _plain(value: Any) -> Any:
    return str(value) if isinstance(value, UUID) else value
