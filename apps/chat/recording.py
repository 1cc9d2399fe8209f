"""Writes a turn to its conversation, so that no question is lost whatever becomes of it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from uuid import UUID

from django.db import DatabaseError, models, transaction
from django.utils import timezone

from apps.accounts import limits
from apps.chat import history, log, selectors
from apps.chat.exchange import Exchange, Outcome
from apps.chat.models import Conversation, Tier, Turn
from apps.chat.presenting import metadata, without_deleted
from apps.chat.request import AskRequest
from apps.core import sql
from apps.core.errors import AppError, LimitReached
from apps.core.versions import lock_vault, read_versions, vault_stands_at
from apps.escalation.models import Offer
from apps.providers.run import Run
from apps.vault.models import Document
from apps.vault.selectors import require_documents

_TITLE_CHARS = 80
_CHANGING_FIELDS = (
    *("status", "answer", "error", "citations", "metadata", "trace", "is_stale", "digest"),
    *("offer_id", "cache_entry_id", "encyclopedia_entry_id", "replay_key"),
)


def open_exchange(request: AskRequest, run: Run) -> Exchange:
    user_id, now = request.user.pk, timezone.now()
    versions = read_versions(user_id)
    if request.document_ids:
        require_documents(user_id, request.document_ids)
    conversation, past = _conversation(request)
    turn = Turn(
        conversation=conversation,
        user_id=user_id,
        created_at=now,
        message=request.message,
        question=request.message,
        mode=request.mode,
        domain=request.domain,
        trace=run.trace,
        request_digest=request.digest() if request.replay_key else "",
    )
    return Exchange(request, run, now, versions, past, turn)


@contextmanager
def keeping_the_question(exchange: Exchange) -> Iterator[None]:
    turn = exchange.turn
    try:
        yield
    except LimitReached:
        raise
    except AppError as error:
        turn.status, turn.error = Turn.Status.FAILED, error.as_dict()
        with suppress(DatabaseError):
            _save(exchange)
            error.details["conversation_id"] = str(turn.conversation_id)
        raise
    finally:
        limits.spend_tokens(exchange.user_id, exchange.run.usage.tokens)


def record_question(exchange: Exchange) -> None:
    """Before the slow part, so that the question outlives even a killed process."""
    _save(exchange, wait_for_disk=False)


def record_answer(exchange: Exchange, outcome: Outcome, offer: Offer | None) -> None:
    turn = exchange.turn
    turn.status, turn.answer, turn.citations = Turn.Status.ANSWERED, outcome.text, outcome.citations
    turn.metadata = metadata(exchange, outcome, offered=offer is not None)
    turn.offer_id = offer.id if offer else None
    turn.digest = history.turn_digest(turn.message, turn.answer)
    # No source would mark such an answer stale once the missing document is there.
    awaits_a_document = outcome.missed_documents or (exchange.has_consent and outcome.found_nothing)
    turn.replay_key = "" if awaits_a_document else exchange.request.replay_key
    entry = log.entry_for_answer(exchange, outcome)
    # A cache hit is not worth a wait for the disk: asking again gives it back.
    wait_for_disk = outcome.tier is Tier.COMPUTED
    if not outcome.source_ids:
        _save(exchange, entry, wait_for_disk=wait_for_disk)
    elif wait_for_disk or not _save_hit_if_vault_stands(exchange, outcome, entry):
        _save_with_sources(exchange, outcome, entry, wait_for_disk=wait_for_disk)
    log.announce(entry)


def _conversation(request: AskRequest) -> tuple[Conversation, history.History]:
    user_id = request.user.pk
    if request.conversation_id:
        conversation = selectors.get_conversation(user_id, request.conversation_id)
        return conversation, history.from_conversation(user_id, conversation.id)
    past = history.History()
    if request.transcript:
        past = history.from_transcript(user_id, request.transcript)
    if past.previous:
        return past.previous.conversation, past
    title = " ".join(request.message[: _TITLE_CHARS * 4].split())[:_TITLE_CHARS]
    return Conversation(user_id=user_id, title=title), past


def _save_hit_if_vault_stands(exchange: Exchange, outcome: Outcome, entry: models.Model) -> bool:
    """The usual case in one statement, so that a user's hits do not queue for the vault's lock."""
    rows = [*_new_rows(exchange.turn), entry, *_links(exchange.turn, outcome.source_ids)]
    unchanged = vault_stands_at(exchange.user_id, exchange.versions.vault)
    return sql.insert_together(rows, wait_for_disk=False, only_if=unchanged)


@transaction.atomic
def _save_with_sources(
    exchange: Exchange, outcome: Outcome, entry: models.Model, *, wait_for_disk: bool
) -> None:
    """Under the vault's lock, so that an edit or a deletion cannot slip past this turn."""
    turn, source_ids = exchange.turn, outcome.source_ids
    if lock_vault(exchange.user_id) != exchange.versions.vault:
        sources = Document.objects.filter(user_id=exchange.user_id, pk__in=source_ids)
        changed_at = dict(sources.values_list("pk", "updated_at"))
        deleted = source_ids - changed_at.keys()
        turn.is_stale = bool(deleted) or max(changed_at.values()) >= exchange.now
        turn.citations = without_deleted(turn.citations, deleted)
        source_ids = source_ids - deleted
    _save(exchange, entry, *_links(turn, source_ids), wait_for_disk=wait_for_disk)


def _save(exchange: Exchange, *rows: models.Model, wait_for_disk: bool = True) -> None:
    turn = exchange.turn
    if turn._state.adding:
        sql.insert_together([*_new_rows(turn), *rows], wait_for_disk=wait_for_disk)
        return
    changes: dict[str, Any] = {name: getattr(turn, name) for name in _CHANGING_FIELDS}
    # No row means that the conversation was deleted meanwhile, and it stays deleted.
    if Turn.objects.filter(pk=turn.pk).update(**changes) and rows:
        sql.insert_together(rows, wait_for_disk=wait_for_disk)


def _new_rows(turn: Turn) -> list[models.Model]:
    return [turn.conversation, turn] if turn.conversation._state.adding else [turn]


def _links(turn: Turn, source_ids: set[UUID]) -> list[models.Model]:
    return [Turn.sources.through(turn_id=turn.id, document_id=source) for source in source_ids]
