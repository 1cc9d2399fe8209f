"""The cache on its own, for an application that brings its own model."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from datetime import datetime
from typing import Any
from uuid import UUID

from django.core import signing

from apps.accounts import limits
from apps.answercache import storing
from apps.answercache.invalidation.documents import has_changed_since
from apps.answercache.lookup import did_you_mean
from apps.answercache.lookup.admission import Lookup
from apps.answercache.quality.hits import plain_count, record_hit
from apps.answercache.types import Key, LibraryBasis, Options, Stored
from apps.chat import log
from apps.chat.request import AskRequest
from apps.chat.stages.look_up import tiers_by_priority
from apps.core import sql
from apps.core.errors import Invalid
from apps.core.text import estimate_tokens
from apps.core.versions import Versions, read_versions
from apps.language.own_documents.consent import asks_for_own_documents
from apps.language.own_documents.subject import spans_the_vault
from apps.providers.query import Query
from apps.providers.run import Run
from apps.retrieval.research import libraries
from apps.vault.libraries.access import as_they_stand
from apps.vault.models import DeletedLibraryDocument, Document
from apps.vault.selectors import require_documents

_SHOWN = ("answer", "tier", "similarity", "confidence", "needs_review", "citations", "entries")


def look_up(request: AskRequest, options: Options, *, now: datetime) -> dict[str, Any]:
    """Never generates an answer, though it may ask the judge."""
    key, run = _key(request), Run()
    is_general = not asks_for_own_documents(request.message)
    options = replace(options, include_global=options.include_global and is_general)
    lookup = Lookup(key, options, run, now, request.domain)
    hit = lookup.find(tiers_by_priority())
    limits.spend_tokens(key.user_id, run.usage.tokens)
    entry = log.new_entry(key, run, hit, is_general=is_general)
    with sql.unless_the_disk_is_full():
        count = plain_count(hit=hit, key=key, now=now) if hit else None
        is_counted = sql.write_together([entry], count, wait_for_disk=False).is_changed
        if hit and not is_counted:
            record_hit(hit=hit, key=key, now=now)
    log.announce(entry)
    return {
        "hit": {name: getattr(hit, name) for name in _SHOWN} if hit else None,
        "suggestions": [] if hit else did_you_mean.suggestions(lookup),
        "version": _signer(key).sign_object([now.isoformat(), *asdict(key.versions).values()]),
    }


def put(
    request: AskRequest, answer: str, source_ids: Sequence[UUID], *, version: str, now: datetime
) -> Stored:
    """`version` is from the lookup before the answer was made."""
    key, question = _key(request), request.message
    covers_vault = asks_for_own_documents(question) and spans_the_vault(question)
    own, shared = _split_sources(key, source_ids)
    consulted = libraries.consult(key.libraries, key.query)
    library = LibraryBasis(key.libraries.stamp, consulted.digest, as_they_stand(shared))
    if version:
        looked_up_at, then = _read_version(key, version)
        if then.vault != key.versions.vault and (
            covers_vault or has_changed_since(looked_up_at, key=key, source_ids=own)
        ):
            return Stored(None, "source_changed")
        near = [passage.document_id for passage in consulted.findings.passages]
        if key.versions.libraries and _libraries_changed(looked_up_at, [*shared, *near], own):
            return Stored(None, "source_changed")
        key = replace(key, versions=replace(then, vault=key.versions.vault))
    require_documents(key.user_id, own)
    if len(library.sources) < len(shared):
        return Stored(None, "source_not_indexed")
    return storing.store(
        key=key,
        answer=answer,
        now=now,
        source_document_ids=own,
        searched_vault=bool(own),
        covers_vault=covers_vault,
        library=library,
        tokens=estimate_tokens(question + answer),
    )


def _libraries_changed(since: datetime, read: Sequence[UUID], unknown: Sequence[UUID]) -> bool:
    changed = Document.objects.filter(pk__in=read, updated_at__gte=since)
    return changed.exists() or DeletedLibraryDocument.objects.filter(pk__in=unknown).exists()


def _split_sources(key: Key, source_ids: Sequence[UUID]) -> tuple[list[UUID], set[UUID]]:
    """Those that should be the user's own, and those of their libraries."""
    held = Document.objects.filter(pk__in=source_ids, user_id__in=key.libraries.holder_ids)
    shared = set(held.values_list("pk", flat=True))
    return [pk for pk in source_ids if pk not in shared], shared


def _key(request: AskRequest) -> Key:
    user_id = request.user.pk
    versions = read_versions(user_id)
    return Key(
        user_id, Query(request.message), request.mode, request.fingerprint(versions), versions
    )


def _signer(key: Key) -> signing.Signer:
    return signing.Signer(salt=f"cache version of {key.user_id}")


def _read_version(key: Key, version: str) -> tuple[datetime, Versions]:
    try:
        moment, *stamps = _signer(key).unsign_object(version)
    except signing.BadSignature:
        message = "The version is not one that `cache/lookup` gave this user."
        raise Invalid(message, field="version") from None
    return datetime.fromisoformat(moment), Versions(*stamps)
