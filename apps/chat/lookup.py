"""The priority contract: what is already known, best source first. None means "compute it"."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from django.conf import settings

from apps.answercache import lookup as cache
from apps.answercache import usage
from apps.answercache.types import Hit, Key, Options
from apps.chat import notices
from apps.chat.models import Tier
from apps.encyclopedia import lookup as encyclopedia
from apps.providers.run import Run


@dataclass(frozen=True)
class Known:
    tier: Tier
    answer: str
    citations: list[dict[str, Any]]
    similarity: float
    confidence: float
    needs_review: bool
    is_curated: bool
    is_from_vault: bool
    source_ids: Sequence[UUID]
    cache_hit: Hit | None = None
    encyclopedia_entry_id: UUID | None = None


@dataclass(frozen=True)
class Lookup:
    key: Key
    options: Options
    domain: str
    run: Run
    now: datetime

    def find(self, tiers: Sequence[Tier]) -> Known | None:
        if not (self.options.include_global or self.options.include_own):
            return None
        for tier in tiers:
            in_cache = tier in (Tier.EXACT, Tier.SIMILAR)
            known = self._in_cache(tier) if in_cache else self._in_encyclopedia(tier)
            self.run.note("lookup", tier=tier, hit=known is not None)
            if known:
                return known
        return None

    def count_hit(self, known: Known) -> None:
        if known.cache_hit:
            usage.record_hit(hit=known.cache_hit, key=self.key, now=self.now)

    def _in_cache(self, tier: Tier) -> Known | None:
        find = cache.find_exact if tier is Tier.EXACT else cache.find_similar
        hit = find(key=self.key, options=self.options, run=self.run, now=self.now)
        if hit is None:
            return None
        return Known(
            tier=tier,
            answer=hit.answer,
            citations=hit.citations,
            similarity=hit.similarity,
            confidence=hit.confidence,
            needs_review=notices.UNCITED in hit.answer,
            is_curated=hit.is_global,
            is_from_vault=hit.searched_vault,
            source_ids=hit.source_document_ids,
            cache_hit=hit,
        )

    def _in_encyclopedia(self, tier: Tier) -> Known | None:
        find = encyclopedia.find_canonical if tier is Tier.CANONICAL else encyclopedia.find_draft
        found = find(
            key=self.key, domain=self.domain, options=self.options, run=self.run, now=self.now
        )
        if found is None:
            return None
        return Known(
            tier=tier,
            answer=found.answer,
            citations=found.citations,
            similarity=found.similarity,
            confidence=found.integrity,
            needs_review=found.needs_review,
            is_curated=tier is Tier.CANONICAL,
            is_from_vault=found.searched_vault,
            source_ids=found.source_document_ids,
            encyclopedia_entry_id=found.entry_id,
        )


def tiers_by_priority() -> list[Tier]:
    priority = {
        Tier.EXACT: settings.PRIORITY_EXACT,
        Tier.CANONICAL: settings.PRIORITY_CANONICAL,
        Tier.SIMILAR: settings.PRIORITY_SIMILAR,
        Tier.DRAFT: settings.PRIORITY_DRAFT,
    }
    above_computing = [tier for tier in priority if priority[tier] > settings.PRIORITY_FALLBACK]
    return sorted(above_computing, key=lambda tier: -priority[tier])
