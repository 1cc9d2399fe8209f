"""The cache on its own, for an application that brings its own model."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any
from uuid import UUID

from apps.accounts import limits
from apps.answercache import storing
from apps.answercache.types import Key, Options, Stored
from apps.chat import log
from apps.chat.lookup import Known, Lookup, tiers_by_priority
from apps.chat.models import Tier
from apps.chat.request import AskRequest
from apps.core import sql
from apps.core.text import estimate_tokens
from apps.core.versions import read_versions
from apps.encyclopedia import drafts
from apps.escalation.rules import asks_for_own_documents
from apps.providers.query import Query
from apps.providers.run import Run
from apps.vault.selectors import require_documents


def look_up(request: AskRequest, options: Options, *, now: datetime) -> dict[str, Any] | None:
    """Never generates an answer, though it may ask the judge."""
    key, run = _key(request), Run()
    is_general = not asks_for_own_documents(request.message)
    options = replace(options, include_global=options.include_global and is_general)
    lookup = Lookup(key, options, request.domain, run, now)
    known = lookup.find(tiers_by_priority())
    if known:
        lookup.count_hit(known)
    limits.spend_tokens(key.user_id, run.usage.tokens)
    _log(key, run, known, is_general=is_general)
    if known is None:
        return None
    return {
        "answer": known.answer,
        "tier": known.tier,
        "similarity": known.similarity,
        "confidence": known.confidence,
        "needs_review": known.needs_review,
        "citations": known.citations,
    }


def put(request: AskRequest, answer: str, source_ids: Sequence[UUID], *, now: datetime) -> Stored:
    key = _key(request)
    require_documents(key.user_id, source_ids)
    drafts.withdraw(user_id=key.user_id, question=request.message, now=now)
    return storing.store(
        key=key,
        answer=answer,
        now=now,
        source_document_ids=source_ids,
        searched_vault=bool(source_ids),
        tokens=estimate_tokens(request.message + answer),
    )


def _key(request: AskRequest) -> Key:
    user_id = request.user.pk
    versions = read_versions(user_id)
    return Key(
        user_id, Query(request.message), request.mode, request.fingerprint(versions), versions
    )


def _log(key: Key, run: Run, known: Known | None, *, is_general: bool) -> None:
    entry = log.new_entry(
        key,
        run,
        tier=known.tier if known else Tier.COMPUTED,
        is_curated=bool(known and known.is_curated),
        is_general=is_general,
    )
    if known and known.cache_hit:
        entry.tokens_saved = known.cache_hit.tokens_saved
    sql.insert_together([entry], wait_for_disk=False)
    log.announce(entry)
