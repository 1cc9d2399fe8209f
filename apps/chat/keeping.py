"""Puts a computed answer where later questions can find it."""

from apps.answercache import storing
from apps.chat.exchange import Exchange, Outcome
from apps.chat.request import CachePolicy
from apps.encyclopedia import drafts


def keep(exchange: Exchange, outcome: Outcome) -> None:
    if not (exchange.may_store and outcome.is_reusable) or outcome.missed_documents:
        exchange.run.note("store", stored=False, reason="not_reusable")
        return
    stored = storing.store(
        key=exchange.key,
        answer=outcome.text,
        now=exchange.now,
        citations=outcome.citations,
        source_document_ids=list(outcome.source_ids),
        searched_vault=outcome.searched_now,
        found_nothing=outcome.found_nothing,
        conversation_id=exchange.turn.conversation_id,
        tokens=exchange.run.usage.tokens,
    )
    exchange.run.note("store", stored=stored.entry_id is not None, reason=stored.reason)
    exchange.turn.cache_entry_id = stored.entry_id
    if stored.entry_id and exchange.request.cache is CachePolicy.REFRESH:
        drafts.withdraw(user_id=exchange.user_id, question=exchange.turn.question, now=exchange.now)
    if stored.entry_id and outcome.integrity:
        exchange.turn.encyclopedia_entry_id = drafts.write_draft(
            key=exchange.key,
            domain=exchange.turn.domain,
            answer=outcome.text,
            citations=outcome.citations,
            source_document_ids=list(outcome.source_ids),
            searched_vault=outcome.searched_now,
            is_private=outcome.is_private,
            integrity=outcome.integrity,
            now=exchange.now,
        )
