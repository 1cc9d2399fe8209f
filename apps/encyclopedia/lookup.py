"""What the canonical and the draft tier propose. The cache's one path admits them or not."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db.models import Exists, OuterRef

from apps.answercache.citing.selectors import withheld
from apps.answercache.faq.index import RELEVANT
from apps.answercache.invalidation.decay import Standing
from apps.answercache.lookup import candidates, curated, tiers
from apps.answercache.lookup.admission import Lookup, Source
from apps.answercache.lookup.candidates import Candidate
from apps.answercache.lookup.curated import Curated
from apps.answercache.lookup.explain import trial_lookup
from apps.answercache.matching.pairs import candidate_floor
from apps.answercache.models import CitedPassage
from apps.answercache.types import Tier
from apps.core import sql
from apps.core.modes import Mode
from apps.core.versions import Versions
from apps.encyclopedia import index
from apps.encyclopedia.articles import fold_domain
from apps.encyclopedia.models import Entry, Report, Status
from apps.providers.embedding.scale import scale_named
from apps.providers.query import Query
from apps.vault.libraries.access import Readable

_NEAREST = 3
_OWN_DRAFTS = sql.Prepared("""
    SELECT cache_entry_id, id, integrity FROM encyclopedia_entry
    WHERE owner_id = %s AND status = 'draft' AND starts_with(fingerprint, %s) AND domain = %s
        AND integrity >= %s
""")


def canonical_entries(lookup: Lookup) -> Iterator[Candidate]:
    return _shared(lookup, Status.CANONICAL)


def drafts(lookup: Lookup) -> Iterator[Candidate]:
    """The user's own, and then those that staff have shared."""
    if lookup.options.include_own:
        yield from _own_drafts(lookup)
    yield from _shared(lookup, Status.DRAFT)


CANONICAL: Source = (Tier.CANONICAL, canonical_entries)
DRAFT: Source = (Tier.DRAFT, drafts)


def canonical_near(
    *, query: Query, versions: Versions, domain: str, libraries: Readable | None = None, **_: Any
) -> list[Curated]:
    """For a model's prompt."""
    if not versions.encyclopedia:
        return []
    shared = index.load(
        versions.encyclopedia, query.embedder.id, Status.CANONICAL, fold_domain(domain)
    )
    floor = scale_named(query.embedder.id).raw(RELEVANT)
    near = shared.nearest(query, floor, curated.CONSIDERED)
    entries = Entry.objects.filter(pk__in=near, is_shared=True, status=Status.CANONICAL)
    found = [
        (Curated(it.pk, it.question, it.answer, it.updated_at, near[it.pk]), it.passage_ids)
        for it in entries
    ]
    return curated.readable(found, libraries or Readable())


def withheld_near(query: Query, domain: str) -> list[tuple[Entry, CitedPassage]]:
    """For the test box: canonical entries on this question, each with what keeps it back."""
    if not (causes := withheld(is_article=True)):
        return []
    near = _shared_ids(trial_lookup(query, domain), Status.CANONICAL, fold_domain(domain))
    entries = Entry.objects.filter(pk__in=causes.keys() & near.keys())
    return [(entry, causes[entry.pk]) for entry in entries]


def _own_drafts(lookup: Lookup) -> Iterator[Candidate]:
    """Their cache entries. One query, and no embedding, for a user who has no drafts here."""
    key, domain = lookup.key, fold_domain(lookup.domain)
    rows = sql.rows(_OWN_DRAFTS, [key.user_id, key.fingerprint, domain, settings.DRAFT_SERVE_GATE])
    linked = {cache_entry_id: draft for cache_entry_id, *draft in rows}
    for propose in (tiers.same_wording, tiers.own_rewordings) if linked else ():
        for found in propose(lookup):
            if found.entry.id in linked:
                pk, integrity = linked[found.entry.id]
                draft = replace(found.entry, article_id=pk, integrity=integrity, needs_review=True)
                yield replace(found, entry=draft)


def _shared(lookup: Lookup, status: Status) -> Iterator[Candidate]:
    key, domain = lookup.key, fold_domain(lookup.domain)
    if not (near := _shared_ids(lookup, status, domain)):
        return
    reports = Report.objects.filter(user_id=key.user_id, resolved_at=None, entry=OuterRef("pk"))
    entries = Entry.objects.filter(~Exists(reports), is_shared=True, status=status, domain=domain)
    for entry in sorted(entries.filter(pk__in=near), key=lambda entry: -near[entry.pk]):
        is_exact = entry.question_hash == key.query.hash
        wording = key.query if entry.question == key.query.text else Query(entry.question)
        if entry.embedding is not None:
            wording.adopt(entry.embedding, entry.embedder)
        if (served := candidates.with_sources(key, _as_served(entry))) is None:
            continue
        is_deep = entry.mode in Mode(key.mode).and_deeper
        if status == Status.CANONICAL or (
            is_deep and served.integrity >= settings.DRAFT_SERVE_GATE
        ):
            yield Candidate(served, wording, near[entry.pk], is_exact)


def _shared_ids(lookup: Lookup, status: Status, domain: str) -> dict[UUID, float]:
    """With their similarities. Each process keeps the indexes, so that a miss costs no query."""
    version, query = lookup.key.versions.encyclopedia, lookup.key.query
    if not (version and lookup.options.include_global):
        return {}
    shared = index.load(version, query.embedder.id, status, domain)
    if query.hash in shared.by_hash:
        return {shared.by_hash[query.hash]: 1.0}
    if not (shared.by_hash and lookup.takes_shared_rewordings):
        return {}
    return shared.nearest(query, candidate_floor(query.embedder.id), _NEAREST)


def _as_served(entry: Entry) -> candidates.Entry:
    is_draft = entry.status == Status.DRAFT
    return candidates.Entry(
        id=None,
        article_id=entry.pk,
        is_global=True,
        question=entry.question,
        answer=entry.answer,
        answered_at=entry.updated_at,
        standing=Standing(1.0, None, entry.updated_at, entry.updated_at, None),
        # Staff vouch for what they wrote or approved.
        integrity=entry.integrity if is_draft and entry.integrity is not None else 1.0,
        needs_review=is_draft,
        passage_ids=entry.passage_ids,
    )
