"""Writes a turn to its conversation, so that no question is lost whatever becomes of it."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from typing import Any
from uuid import UUID

from django.db import DatabaseError, models, transaction

from apps.accounts import limits
from apps.accounts.models import User
from apps.answercache.quality.hits import plain_count, record_hit
from apps.answercache.types import Hit
from apps.chat import log, tasks
from apps.chat.answer import Answer
from apps.chat.conversations.erasing import erase_from
from apps.chat.conversations.history import calls_digest, turn_digest
from apps.chat.conversations.presenting import metadata
from apps.chat.models import Conversation, Turn
from apps.chat.question import Question
from apps.core import sql
from apps.core.errors import AppError, Conflict, LimitReached
from apps.core.queue import enqueue
from apps.core.versions import lock_vault, vault_stands_at
from apps.providers.run import Cancelled, Run
from apps.vault.models import Document

_TITLE_CHARS = 80
_CHANGING_FIELDS = (
    *("status", "answer", "error", "citations", "metadata", "trace", "is_stale", "digest"),
    *(
        "offer_id",
        "cache_entry_id",
        "encyclopedia_entry_id",
        "replay_key",
        "unchecked",
        "suggestions",
        "was_similar",
        "library_sources",
    ),
)


class TurnRecord:
    """One turn's row: written once for a hit, and before and after a computed answer."""

    def __init__(self, asked: Question, run: Run) -> None:
        self._asked, self._run = asked, run
        self.is_saved = False
        self.question = asked
        # What had gone out when the writing ended early.
        self._unfinished: Answer | None = None

    def hold(self, unfinished: Answer) -> None:
        """The words of an answer that was cut short, to be saved with what ended it."""
        self._unfinished = unfinished

    def save_question(self, question: Question) -> None:
        """Before the slow part, so that the question outlives even a killed process."""
        self.question = question
        self._save(self._turn(question), wait_for_disk=False)

    def save_failure(self, error: AppError) -> None:
        self._save_unfinished(status=Turn.Status.FAILED, error=error.as_dict())

    def save_stop(self) -> None:
        self._save_unfinished(status=Turn.Status.STOPPED)

    def save_answer(self, question: Question, answer: Answer) -> Turn:
        # No source would mark such an answer stale once the missing document is there.
        awaits_document = answer.missed_documents or (question.has_consent and answer.found_nothing)
        turn = self._turn(
            question,
            status=Turn.Status.ANSWERED,
            **self._said(question, answer),
            suggestions=list(answer.suggestions),
            was_similar=bool(answer.hit and answer.hit.was_similar),
            offer_id=answer.offer.id if answer.offer else None,
            cache_entry_id=answer.cache_entry_id,
            encyclopedia_entry_id=answer.encyclopedia_entry_id,
            unchecked=_unchecked(question, answer),
            replay_key=""
            if awaits_document or answer.shared_indexing
            else question.request.replay_key,
        )
        entry = log.entry_for_answer(question, answer, self._run)
        rows: list[models.Model] = [entry, answer.offer] if answer.offer else [entry]
        if answer.hit:
            with sql.unless_the_disk_is_full():
                self._save_hit(question, answer.hit, turn, answer.source_ids, rows)
            if not self.is_saved:
                # Nobody could accept its offer.
                turn.offer_id = None
                turn.metadata["vault_awareness"]["escalation_offered"] = False
                turn.metadata["unsaved"] = True
        else:
            self._save_whole(turn, answer.source_ids, rows, wait_for_disk=True)
        log.announce(entry)
        if turn.unchecked:
            enqueue(tasks.check_answer, str(turn.id))
        return turn

    def _save_unfinished(self, **outcome: Any) -> None:
        """With no replay key and no cache entry, so its words are never served again."""
        answer = self._unfinished
        said = self._said(self.question, answer) if answer else {}
        turn = self._turn(self.question, **said, **outcome)
        sources = answer.source_ids if answer else frozenset()
        self._save_whole(turn, sources, [], wait_for_disk=True)

    def _said(self, question: Question, answer: Answer) -> dict[str, Any]:
        return {
            "answer": answer.text,
            "citations": list(answer.citations),
            "library_sources": dict(answer.library.sources) or None,
            "metadata": metadata(question, answer, self._run),
            "digest": _digest(question.request.message, answer),
        }

    def _turn(self, question: Question, **outcome: Any) -> Turn:
        request = question.request
        return Turn(
            id=question.id,
            conversation_id=question.conversation_id,
            user_id=question.user_id,
            created_at=question.now,
            message=request.message,
            question=question.text,
            is_follow_up=question.is_follow_up,
            mode=question.mode,
            domain=question.domain,
            vault_scope=list(request.document_ids or question.within) or None,
            accepted_offer_id=question.accepted_offer_id,
            trace=self._run.trace,
            request_digest=request.digest() if request.replay_key else "",
            **outcome,
        )

    def _save_hit(
        self,
        question: Question,
        hit: Hit,
        turn: Turn,
        source_ids: frozenset[UUID],
        rows: list[models.Model],
    ) -> None:
        """Usually one statement, in which a user's hits do not queue for the vault's lock.

        It is not worth a wait for the disk: asking again gives it back.
        """
        written = sql.Written(is_inserted=False, is_changed=False)
        if not self.is_saved:
            # Whoever deletes a conversation holds it while they wait for its entries.
            is_alone = self._asked.starts_conversation
            unchanged = vault_stands_at(turn.user_id, self._asked.versions.vault)
            written = sql.write_together(
                [*self._new_rows(turn), *rows, *_links(turn, source_ids)],
                plain_count(hit=hit, key=question.key, now=question.now) if is_alone else None,
                wait_for_disk=False,
                only_if=unchanged if source_ids else sql.ALWAYS,
            )
            self.is_saved = written.is_inserted
        if not written.is_inserted:
            self._save_whole(turn, source_ids, rows, wait_for_disk=False)
        if not written.is_changed:
            record_hit(hit=hit, key=question.key, now=question.now)

    def _save_whole(
        self,
        turn: Turn,
        source_ids: frozenset[UUID],
        rows: list[models.Model],
        *,
        wait_for_disk: bool,
    ) -> None:
        if source_ids or turn.offer_id:
            self._save_with_sources(turn, source_ids, *rows, wait_for_disk=wait_for_disk)
        else:
            self._save(turn, *rows, wait_for_disk=wait_for_disk)

    @transaction.atomic
    def _save_with_sources(
        self, turn: Turn, source_ids: frozenset[UUID], *rows: models.Model, wait_for_disk: bool
    ) -> None:
        """Under the vault's lock, so that an edit or a deletion cannot slip past this turn."""
        if lock_vault(turn.user_id) != self._asked.versions.vault and source_ids:
            sources = Document.objects.filter(user_id=turn.user_id, pk__in=source_ids)
            changed_at = dict(sources.values_list("pk", "updated_at"))
            deleted = source_ids.difference(changed_at)
            turn.is_stale = bool(deleted) or max(changed_at.values()) >= turn.created_at
            erase_from(turn, dict.fromkeys(deleted, ""))
            source_ids -= deleted
        self._save(turn, *rows, *_links(turn, source_ids), wait_for_disk=wait_for_disk)

    def _save(self, turn: Turn, *rows: models.Model, wait_for_disk: bool = True) -> None:
        if not self.is_saved:
            sql.insert_together([*self._new_rows(turn), *rows], wait_for_disk=wait_for_disk)
            self.is_saved = True
            return
        changes = {name: getattr(turn, name) for name in _CHANGING_FIELDS}
        # No row means that the conversation was deleted meanwhile, and it stays deleted.
        is_there = Turn.objects.filter(pk=turn.pk).update(**changes)
        if rows and is_there:
            sql.insert_together(rows, wait_for_disk=wait_for_disk)
        elif rows and not User.objects.filter(pk=turn.user_id).exists():
            raise Conflict("The account was closed while this answer was being written.")

    def _new_rows(self, turn: Turn) -> list[models.Model]:
        if not self._asked.starts_conversation:
            return [turn]
        title = " ".join(turn.message[: _TITLE_CHARS * 4].split())[:_TITLE_CHARS]
        return [Conversation(id=turn.conversation_id, user_id=turn.user_id, title=title), turn]


@contextmanager
def recording(asked: Question, run: Run) -> Iterator[TurnRecord]:
    record = TurnRecord(asked, run)
    try:
        with log.if_unfinished(lambda: record.question, run):
            yield record
    except (Cancelled, GeneratorExit):
        with suppress(DatabaseError):
            record.save_stop()
        raise
    except AppError as error:
        if isinstance(error, LimitReached) and not record.is_saved:
            raise
        with suppress(DatabaseError):
            record.save_failure(error)
            error.details["conversation_id"] = str(asked.conversation_id)
            error.details["answer_id"] = str(asked.id)
        raise
    finally:
        limits.spend_tokens(asked.user_id, run.usage.tokens)


def _digest(message: str, answer: Answer) -> str:
    if answer.tool_calls:
        return calls_digest(message, (call["id"] for call in answer.tool_calls))
    return turn_digest(message, answer.text)


def _unchecked(question: Question, answer: Answer) -> dict[str, Any] | None:
    """What `checking` needs."""
    if answer.unchecked is None:
        return None
    return {
        "material": asdict(answer.unchecked),
        "versions": asdict(question.versions),
        "is_private": answer.is_private,
    }


def _links(turn: Turn, source_ids: Collection[UUID]) -> list[models.Model]:
    return [Turn.sources.through(turn_id=turn.id, document_id=source) for source in source_ids]
