"""Layer 1: what is already known, best source first."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial

from django.conf import settings

from apps.answercache.lookup import did_you_mean
from apps.answercache.lookup.admission import Lookup, Source
from apps.answercache.lookup.single_flight import single_flight
from apps.answercache.lookup.tiers import EXACT, SIMILAR, exact_among
from apps.answercache.types import Hit, LibraryBasis, Options, Tier
from apps.chat.answer import Answer
from apps.chat.events import Steps
from apps.chat.models import KnowledgeSource
from apps.chat.question import Question
from apps.chat.request import CachePolicy
from apps.chat.stages.scan import documents_indexing
from apps.chat.writing import notices
from apps.chat.writing.call import answering_model
from apps.chat.writing.instructions import sets_a_task
from apps.encyclopedia.lookup import CANONICAL, DRAFT
from apps.language.turns.followups import is_bare
from apps.providers.run import Run


def tiers_by_priority() -> list[Source]:
    """The one order, for `ask`, `cache/lookup` and the test box."""
    priority = {
        EXACT: settings.PRIORITY_EXACT,
        CANONICAL: settings.PRIORITY_CANONICAL,
        SIMILAR: settings.PRIORITY_SIMILAR,
        DRAFT: settings.PRIORITY_DRAFT,
    }
    above_computing = [tier for tier in priority if priority[tier] > settings.PRIORITY_FALLBACK]
    return sorted(above_computing, key=lambda tier: -priority[tier])


def new_lookup(question: Question, run: Run, *, may_race: bool = False) -> Lookup:
    is_a_task = partial(sets_a_task, question.request, run)
    return Lookup(
        question.key,
        _options(question),
        run,
        question.now,
        question.domain,
        is_a_task=is_a_task,
        may_race=may_race,
    )


@contextmanager
def look_up(question: Question, lookup: Lookup) -> Iterator[Iterator[Hit]]:
    """Past the first tier, copies of the question wait until this block ends, and look again."""

    def hits(flight: ExitStack) -> Iterator[Hit]:
        if question.chosen_entry_id and not question.request.bypasses_cache:
            yield did_you_mean.choose(lookup, question.chosen_entry_id)
        tiers = tiers_by_priority()
        first, held = tiers[:1], question.outset.same_wording
        yield from lookup.hits(
            [exact_among(held)] if first == [EXACT] and held is not None else first
        )
        is_shared = question.may_store and lookup.options.include_own
        had_company = False
        if is_shared and answering_model(question.mode):
            had_company = flight.enter_context(single_flight(question.key, lookup.run))
        yield from lookup.hits(tiers if had_company else tiers[1:])

    with ExitStack() as flight:
        yield hits(flight)


def peek(question: Question, *, include_global: bool, include_own: bool) -> Hit | None:
    """What is held for this very wording. It calls no model, and counts no hit."""
    options = Options(include_global, include_own, include_rewordings=False)
    trial = Lookup(question.key, options, Run(), question.now, question.domain, is_trial=True)
    return trial.find([EXACT, CANONICAL])


def suggest(question: Question, lookup: Lookup) -> list[dict[str, str]]:
    """A whole question that was taken for a follow-up is not served the FAQ, but may mean it."""
    is_whole = question.leans_on_history and not is_bare(question.text)
    if is_whole and _options(replace(question, is_follow_up=False)).include_global:
        return did_you_mean.suggestions_for(question.key)
    return did_you_mean.suggestions(lookup)


def serve(question: Question, hit: Hit) -> Steps[Answer]:
    """The hit is counted with the turn."""
    known = Answer(
        hit=hit,
        source=KnowledgeSource.CACHE,
        citations=hit.citations,
        source_ids=frozenset(hit.source_document_ids),
        library=LibraryBasis(sources=hit.library_sources),
        quoted=hit.quoted,
        uncited=hit.uncited,
        needs_review=hit.needs_review,
        cache_entry_id=hit.entry_id,
        encyclopedia_entry_id=hit.article_id,
        documents_indexing=0 if hit.is_curated else documents_indexing(question, at_outset=True),
        shared_indexing=0 if hit.is_curated else question.key.libraries.indexing,
    )
    # The user's own entry was written under the same limits, which are in its key.
    if hit.is_global:
        answer = yield from notices.tell(question, known, hit.answer)
    else:
        answer = yield from notices.say(known, hit.answer)
    if hit.tier is Tier.DRAFT:
        answer = yield from notices.remark(question, answer, notices.UNDER_REVIEW)
    return answer


def _options(question: Question) -> Options:
    may_use_cache = question.cache is CachePolicy.USE
    # A follow-up that nobody rewrote means nothing outside its conversation.
    is_understood = not question.is_follow_up or question.is_rewritten
    request = question.request
    is_personal = question.wants_own_documents or request.attachment
    is_general = not is_personal and request.json_schema is None
    return Options(
        include_global=may_use_cache and is_understood and is_general,
        include_own=may_use_cache and not question.is_follow_up,
    )
