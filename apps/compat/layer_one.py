"""The first release's separate ways into each tier and into drafts, on today's one path."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db.models import Q

from apps.answercache import judge, storing
from apps.answercache.lookup.admission import Lookup
from apps.answercache.lookup.tiers import EXACT, SIMILAR
from apps.answercache.models import AnswerCache
from apps.answercache.types import Hit, Key, Options
from apps.core.text import clean
from apps.encyclopedia import drafts, selectors
from apps.encyclopedia.integrity import Integrity
from apps.encyclopedia.lookup import CANONICAL, DRAFT
from apps.language.normalize import question_hash
from apps.providers.query import Query
from apps.providers.run import Run

_EVERYTHING = Options()


@dataclass(frozen=True)
class Found:
    entry_id: UUID
    answer: str
    citations: list[dict[str, Any]]
    similarity: float
    is_exact: bool
    integrity: float
    needs_review: bool
    searched_vault: bool
    source_document_ids: list[UUID]
    is_shared: bool


def find_exact(*, key: Key, options: Options, run: Run, now: datetime) -> Hit | None:
    return Lookup(key, options, run, now).find([EXACT])


def find_similar(*, key: Key, options: Options, run: Run, now: datetime) -> Hit | None:
    return Lookup(key, options, run, now).find([SIMILAR])


def find_canonical(
    *, key: Key, domain: str | None, run: Run, now: datetime, options: Options = _EVERYTHING
) -> Found | None:
    return _found(Lookup(key, options, run, now, domain or "").find([CANONICAL]))


def find_draft(
    *, key: Key, domain: str | None, run: Run, now: datetime, options: Options = _EVERYTHING
) -> Found | None:
    return _found(Lookup(key, options, run, now, domain or "").find([DRAFT]))


def confirms(*, cached_question: str, cached_answer: str, asked: Query, run: Run) -> bool:
    ruling = judge.rule(
        cached_question=cached_question, cached_answer=cached_answer, asked=asked.text, run=run
    )
    return ruling is judge.Ruling.APPLIES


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
    """A draft needs its cache entry, so an answer that has none and makes a draft is cached."""
    same = {"question_hash": key.query.hash, "fingerprint": key.fingerprint, "mode": key.mode}
    own = AnswerCache.objects.filter(user_id=key.user_id, is_valid=True, **same)
    pk = own.filter(answer_text=clean(answer)).values_list("pk", flat=True).first()
    if pk is None and integrity.score < settings.DRAFT_WRITE_GATE:
        withdraw(user_id=key.user_id, question=key.query.text, now=now)
    elif pk is None:
        pk = storing.store(
            key=key,
            answer=answer,
            now=now,
            citations=citations,
            source_document_ids=source_document_ids,
            searched_vault=searched_vault,
        ).entry_id
    return pk and drafts.add_draft(
        cache_entry_id=pk, key=key, domain=domain, is_private=is_private, integrity=integrity
    )


def withdraw(*, user_id: int, question: str, now: datetime, answer: str = "") -> None:
    concerned = Q(question_hash=question_hash(question)) | Q(answer=clean(answer))
    drafts.retire(selectors.own_drafts(user_id).filter(concerned), now)


def _found(hit: Hit | None) -> Found | None:
    if hit is None or hit.article_id is None:
        return None
    renamed = {"entry_id": hit.article_id, "integrity": hit.confidence, "is_shared": hit.is_global}
    values: dict[str, Any] = vars(hit) | renamed
    return Found(*(values[field.name] for field in fields(Found)))
