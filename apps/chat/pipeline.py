"""One question, from the shallowest layer down."""

from contextlib import AbstractContextManager, nullcontext

from apps.accounts import limits
from apps.answercache.flight import single_flight
from apps.chat import notices, recording
from apps.chat.composing import answering_model, compose, remark, say
from apps.chat.events import Finished, Started, Steps
from apps.chat.exchange import Exchange, Outcome
from apps.chat.keeping import keep
from apps.chat.lookup import Known, Lookup, tiers_by_priority
from apps.chat.models import KnowledgeSource, Tier
from apps.chat.presenting import present
from apps.chat.request import AskRequest
from apps.chat.understanding import understand
from apps.core.modes import Mode
from apps.escalation import offers
from apps.escalation.decisions import Action
from apps.escalation.models import Offer
from apps.inventory import listing
from apps.providers.run import Run
from apps.vault.selectors import indexing_count


def ask(request: AskRequest, run: Run) -> Steps[None]:
    """Yields Started, any Progress and Delta, then Finished; or raises, keeping the question."""
    exchange = recording.open_exchange(request, run)
    with recording.keeping_the_question(exchange):
        yield Started(exchange.turn.id, exchange.turn.conversation_id)
        outcome, offer = yield from _answer(exchange)
        recording.record_answer(exchange, outcome, offer)
    yield Finished(present(exchange.turn, offer))


def _answer(exchange: Exchange) -> Steps[tuple[Outcome, Offer | None]]:
    if reply := understand(exchange):
        return (yield from _plainly(reply)), None
    if outcome := (yield from _from_inventory(exchange)):
        return outcome, None
    outcome = yield from _from_lowest_layer(exchange)
    outcome.relevant_documents = len(exchange.decision.documents)
    if outcome.documents_indexing:
        yield from remark(exchange, outcome, notices.still_indexing(outcome.documents_indexing))
    return outcome, _offer(exchange, outcome)


def _from_lowest_layer(exchange: Exchange) -> Steps[Outcome]:
    turn, tiers = exchange.turn, tiers_by_priority()
    lookup = Lookup(exchange.key, exchange.lookup_options, turn.domain, exchange.run, exchange.now)
    known = _good_enough(exchange, lookup.find(tiers[:1]))
    if not known:
        with _alone(exchange) as had_company:
            known = _good_enough(exchange, lookup.find(tiers if had_company else tiers[1:]))
            if not known:
                return (yield from _compute(exchange))
    lookup.count_hit(known)
    return (yield from _serve(exchange, known))


def _good_enough(exchange: Exchange, known: Known | None) -> Known | None:
    """An answer made without the vault does not do for a question that is to read it."""
    if not known or known.is_curated or known.is_from_vault:
        return known
    has_something_to_read = exchange.wants_own_documents or exchange.decision.documents
    return None if exchange.reads_vault and has_something_to_read else known


def _alone(exchange: Exchange) -> AbstractContextManager[bool]:
    """Copies of a question wait for the first, if its answer could serve them."""
    if (
        exchange.may_store
        and exchange.lookup_options.include_own
        and answering_model(exchange.mode)
    ):
        return single_flight(exchange.key, exchange.run)
    return nullcontext(False)


def _serve(exchange: Exchange, known: Known) -> Steps[Outcome]:
    hit = known.cache_hit
    exchange.turn.encyclopedia_entry_id = known.encyclopedia_entry_id
    if hit:
        exchange.turn.cache_entry_id, exchange.turn.was_similar = hit.entry_id, hit.was_similar
    outcome = Outcome(
        "",
        source=KnowledgeSource.CACHE,
        tier=known.tier,
        citations=known.citations,
        source_ids=set(known.source_ids),
        is_from_vault=known.is_from_vault,
        is_curated=known.is_curated,
        is_uncited=notices.UNCITED in known.answer,
        needs_review=known.needs_review,
        similarity=known.similarity,
        tokens_saved=hit.tokens_saved if hit else 0,
        documents_indexing=0 if known.is_curated else _documents_indexing(exchange),
    )
    yield from say(outcome, known.answer)
    if known.tier is Tier.DRAFT:
        yield from remark(exchange, outcome, notices.UNDER_REVIEW)
    return outcome


def _compute(exchange: Exchange) -> Steps[Outcome]:
    if exchange.decision.action is Action.UNAVAILABLE:
        return (yield from _plainly(notices.QUICK_DOES_NOT_READ))
    limits.check_token_budget(exchange.user_id)
    recording.record_question(exchange)
    documents_indexing = _documents_indexing(exchange)
    outcome = yield from compose(exchange)
    outcome.documents_indexing = documents_indexing
    keep(exchange, outcome)
    return outcome


def _from_inventory(exchange: Exchange) -> Steps[Outcome | None]:
    if exchange.has_consent or not listing.is_listing_request(exchange.turn.question):
        return None
    found = listing.answer_listing(
        user_id=exchange.user_id, query=exchange.key.query, versions=exchange.versions
    )
    if found is None:
        return None
    exchange.run.note("inventory", documents=len(found.documents))
    outcome = yield from _plainly(found.text)
    outcome.source, outcome.relevant_documents = KnowledgeSource.VAULT, len(found.documents)
    outcome.source_ids = {document.id for document in found.documents}
    if waiting := indexing_count(exchange.user_id):
        outcome.documents_indexing = waiting
        yield from remark(exchange, outcome, notices.still_indexing(waiting))
    return outcome


def _offer(exchange: Exchange, outcome: Outcome) -> Offer | None:
    decision = exchange.decision
    is_unread = decision.action in (Action.OFFER, Action.READ) and not outcome.is_from_vault
    if not (is_unread and decision.documents):
        return None
    return offers.make_offer(
        user_id=exchange.user_id,
        conversation_id=exchange.turn.conversation_id,
        question=exchange.turn.question,
        decision=decision,
        now=exchange.now,
    )


def _documents_indexing(exchange: Exchange) -> int:
    may_have_some = exchange.versions.vault and exchange.mode is not Mode.QUICK
    return indexing_count(exchange.user_id) if may_have_some else 0


def _plainly(text: str) -> Steps[Outcome]:
    outcome = Outcome("", is_an_answer=False)
    yield from say(outcome, text)
    return outcome
