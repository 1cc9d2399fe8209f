"""The lookup log, from which the dashboard and the candidates queue are drawn."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta

from django.conf import settings
from django.db import DatabaseError

from apps.answercache.types import Hit, Key, Tier
from apps.chat.answer import Answer
from apps.chat.models import LookupLog
from apps.chat.question import Question
from apps.core import sql
from apps.core.errors import LimitReached
from apps.core.signals import question_answered
from apps.language.turns.followups import is_incomplete
from apps.providers.prices import has_fast_price
from apps.providers.run import Cancelled, Run, Usage

# Nothing longer would make an FAQ entry.
_LONGEST_CANDIDATE = 300
_PRUNE_BATCH = 10_000


def new_entry(key: Key, run: Run, hit: Hit | None, *, is_general: bool) -> LookupLog:
    usage, question = run.usage, key.query.text
    has_own_price = has_fast_price(settings.FAST_MODEL)
    fast = run.usage_by_model.get(settings.FAST_MODEL, Usage()) if has_own_price else Usage()
    is_curated = bool(hit and hit.is_curated)
    is_candidate = is_general and not is_curated and len(question) <= _LONGEST_CANDIDATE
    return LookupLog(
        user_id=key.user_id,
        mode=key.mode,
        tier=hit.tier if hit else Tier.COMPUTED,
        is_curated=is_curated,
        question_hash=key.query.hash,
        question=question if is_candidate else "",
        seconds=run.seconds,
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        fast_input_tokens=fast.input_tokens,
        fast_output_tokens=fast.output_tokens,
        cached_tokens=usage.cached_tokens,
        cache_write_tokens=usage.cache_write_tokens,
        fast_cached_tokens=fast.cached_tokens,
        fast_cache_write_tokens=fast.cache_write_tokens,
        model_calls=usage.model_calls,
        tokens_saved=hit.tokens_saved if hit else 0,
    )


def entry_for_answer(question: Question, answer: Answer, run: Run) -> LookupLog:
    is_personal = question.wants_own_documents or answer.citations or question.is_follow_up
    if question.request.user.is_visitor:
        # They are told that staff may read it, so only what makes no sense alone is left out.
        is_personal = answer.citations or (question.is_follow_up and is_incomplete(question.text))
    has_material = question.request.attachment or question.request.bypasses_cache
    is_general = answer.is_an_answer and not (is_personal or has_material)
    entry = _entry_for_turn(question, run, answer.hit, is_general=is_general)
    entry.searched_vault, entry.offered = answer.searched_now, answer.offer is not None
    return entry


@contextmanager
def if_unfinished(question: Callable[[], Question], run: Run) -> Iterator[None]:
    """Logs a turn that ends without an answer, with what it spent. A refusal is not logged."""
    try:
        yield
    except (LimitReached, DatabaseError):
        raise
    except (Cancelled, GeneratorExit):
        _write_unfinished(question(), run, LookupLog.Ending.STOPPED)
        raise
    except Exception:
        _write_unfinished(question(), run, LookupLog.Ending.FAILED)
        raise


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


def _write_unfinished(question: Question, run: Run, ending: LookupLog.Ending) -> None:
    with suppress(DatabaseError):
        entry = _entry_for_turn(question, run, None, is_general=False)
        entry.ending = ending
        sql.insert_together([entry], wait_for_disk=False)


def _entry_for_turn(
    question: Question, run: Run, hit: Hit | None, *, is_general: bool
) -> LookupLog:
    entry = new_entry(question.key, run, hit, is_general=is_general)
    entry.conversation_id, entry.answer_id = question.conversation_id, question.id
    entry.accepted_offer, entry.is_later_step = question.accepts_offer, _is_later_step(question)
    return entry


def _is_later_step(question: Question) -> bool:
    """A reply to an offer, a chosen suggestion, a correction or a tool's result."""
    replies_to_offer = question.request.offer_id or question.accepts_offer
    tries_again = question.chosen_entry_id or question.correction or question.calling_turn
    return bool(replies_to_offer or tries_again or question.acknowledgement)
