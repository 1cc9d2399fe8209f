"""The lookup log, from which the dashboard and the candidates queue are drawn."""

from datetime import datetime, timedelta

from django.conf import settings

from apps.answercache.types import Key
from apps.chat.exchange import Exchange, Outcome
from apps.chat.models import LookupLog, Tier
from apps.core.signals import question_answered
from apps.providers.run import Run, Usage

# Nothing longer would make an FAQ entry.
_LONGEST_CANDIDATE = 300
_PRUNE_BATCH = 10_000


def new_entry(key: Key, run: Run, *, tier: Tier, is_curated: bool, is_general: bool) -> LookupLog:
    usage, question = run.usage, key.query.text
    has_own_price = settings.FAST_MODEL != settings.MODEL
    fast = run.usage_by_model.get(settings.FAST_MODEL, Usage()) if has_own_price else Usage()
    is_candidate = is_general and not is_curated and len(question) <= _LONGEST_CANDIDATE
    return LookupLog(
        user_id=key.user_id,
        mode=key.mode,
        tier=tier,
        is_curated=is_curated,
        question_hash=key.query.hash,
        question=question if is_candidate else "",
        seconds=run.seconds,
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        fast_input_tokens=fast.input_tokens,
        fast_output_tokens=fast.output_tokens,
        model_calls=usage.model_calls,
    )


def entry_for_answer(exchange: Exchange, outcome: Outcome) -> LookupLog:
    turn = exchange.turn
    is_personal = exchange.wants_own_documents or outcome.citations or turn.is_follow_up
    entry = new_entry(
        exchange.key,
        exchange.run,
        tier=outcome.tier,
        is_curated=outcome.is_curated,
        is_general=outcome.is_an_answer and not is_personal,
    )
    entry.conversation_id, entry.answer_id = turn.conversation_id, turn.id
    entry.tokens_saved, entry.searched_vault = outcome.tokens_saved, outcome.searched_now
    entry.offered, entry.accepted_offer = turn.offer_id is not None, exchange.has_consent
    return entry


def announce(entry: LookupLog) -> None:
    question_answered.send(
        sender=LookupLog,
        mode=entry.mode,
        tier=entry.tier,
        seconds=entry.seconds,
        input_tokens=entry.input_tokens,
        output_tokens=entry.output_tokens,
        searched_vault=entry.searched_vault,
    )


def prune(*, now: datetime) -> None:
    expired = LookupLog.objects.filter(
        created_at__lt=now - timedelta(days=settings.LOG_RETENTION_DAYS)
    )
    # In batches, so that no transaction grows long.
    while LookupLog.objects.filter(pk__in=expired.values("pk")[:_PRUNE_BATCH]).delete()[0]:
        pass
