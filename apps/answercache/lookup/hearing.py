"""One lookup's dealings with the judge. A verdict that comes too late for it is still acted on."""

import logging
import time
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from uuid import UUID

from django.conf import settings
from django.db import Error, transaction

from apps.accounts import limits
from apps.answercache import judge, locks, tasks
from apps.answercache.invalidation.outdated import mark_outdated
from apps.answercache.judge import Ruling
from apps.answercache.lookup import aliases, late_verdicts, past_verdicts
from apps.answercache.lookup.candidates import Candidate, Entry
from apps.answercache.lookup.late_verdicts import LateVerdict
from apps.answercache.quality import audit
from apps.answercache.types import Key
from apps.core import sql
from apps.core.queue import enqueue
from apps.core.versions import read_versions
from apps.providers.run import Run
from apps.vault.models import Document

logger = logging.getLogger(__name__)

_SUMMARIES = 10


@dataclass
class Hearing:
    key: Key
    run: Run
    now: datetime
    # The caller can use a late verdict, so one that is expected late is not waited for.
    may_race: bool = False
    late: LateVerdict | None = field(default=None, init=False)
    _heard: set[UUID | None] = field(default_factory=set, init=False)
    _seconds_waited: float = field(default=0, init=False)

    def can_hear(self, entry: Entry) -> bool:
        """Once an entry, and not after a failure or when the user has waited long enough."""
        is_new = (entry.id or entry.article_id) not in self._heard
        has_time = self._seconds_waited < settings.JUDGE_SECONDS
        return is_new and has_time and judge.is_set() and "judge" not in self.run.failed_steps

    def recalls(self, rewording: Candidate) -> bool | None:
        """Whether it is approved, or None if the judge has not ruled on this wording yet."""
        ruling = past_verdicts.recall(self.key, rewording.entry) if judge.is_set() else None
        if ruling is None:
            return None
        self.run.note("judge", verdict=ruling, remembered=True)
        return ruling is Ruling.APPLIES and self._record_approval(rewording.entry, rewording)

    def approves(self, entry: Entry, rewording: Candidate | None) -> bool:
        """A rewording that the judge approves becomes an alias."""
        self._heard.add(entry.id or entry.article_id)
        own, started = Run(), time.monotonic()
        left = settings.JUDGE_SECONDS - self._seconds_waited
        wait = 0 if self.may_race and late_verdicts.usual_seconds() > left else left
        verdict = self._ask(entry, own)
        verdict.add_done_callback(partial(_note_time_taken, own))
        try:
            with self.run.interrupting(own.cancel):
                ruling = verdict.result(wait)
        except TimeoutError:
            self.run.note("judge", verdict=None, late=True)
            self.run.failed_steps.add("judge")
            self.late = LateVerdict(seconds_to_spare=left - wait)
            verdict.add_done_callback(partial(self._act_late, entry, rewording, own, self.late))
            return False
        finally:
            self._seconds_waited += time.monotonic() - started
        self.run.charge_for(own)
        self.run.failed_steps |= own.failed_steps
        self.run.note("judge", verdict=ruling)
        return self._act(entry, rewording, ruling)

    def _ask(self, entry: Entry, run: Run) -> Future[Ruling | None]:
        summaries = self._summaries(entry)
        sql.release_connection()
        thread = ThreadPoolExecutor(1, "judge")
        verdict = thread.submit(
            judge.rule,
            cached_question=entry.question,
            cached_answer=entry.answer,
            asked=self.key.query.text,
            summaries=summaries,
            run=run,
        )
        thread.shutdown(wait=False)
        return verdict

    def _summaries(self, entry: Entry) -> list[str]:
        if not entry.source_document_ids:
            return []
        sources = Document.objects.filter(
            user_id=self.key.user_id, pk__in=entry.source_document_ids
        )
        found = sources.values_list("title", "inventory__auto_summary")[:_SUMMARIES]
        return [f"{title}: {summary}" for title, summary in found]

    def _act_late(
        self,
        entry: Entry,
        rewording: Candidate | None,
        run: Run,
        late: LateVerdict,
        verdict: Future[Ruling | None],
    ) -> None:
        ruling, is_approved = None if verdict.exception() else verdict.result(), False
        try:
            is_approved = self._act(entry, rewording, ruling)
        except Error as error:
            logger.warning("Could not keep a late verdict: %s", type(error).__name__)
        finally:
            sql.release_connection()
            if not late.settle(ruling, run, is_approved=is_approved):
                limits.spend_tokens(self.key.user_id, run.usage.tokens)

    def _act(self, entry: Entry, rewording: Candidate | None, ruling: Ruling | None) -> bool:
        if ruling and rewording:
            past_verdicts.remember(self.key, entry, ruling)
        if ruling is Ruling.OUTDATED:
            ids = {"entry_id": entry.id, "article_id": entry.article_id}
            mark_outdated(**ids, source="judge", now=self.now)
        elif ruling and rewording and audit.is_next_in_line(rewording.limit, self.key.versions.faq):
            audit.note_verdict(user_id=self.key.user_id, ruling=ruling, now=self.now)
            enqueue(tasks.adjust_strictness)
        return ruling is Ruling.APPLIES and self._record_approval(entry, rewording)

    @transaction.atomic
    def _record_approval(self, entry: Entry, rewording: Candidate | None) -> bool:
        """False if the entry was invalidated or edited while the judge was reading it."""
        if entry.id is None:
            return read_versions(None).encyclopedia == self.key.versions.encyclopedia
        row = locks.lock_entry(entry.id)
        if row is None or not row.is_valid or row.answer_text != entry.answer:
            return False
        if row.is_global and row.last_validated_at != entry.answered_at:
            return False
        if not row.is_global:
            row.last_validated_at = self.now
            row.save(update_fields=["last_validated_at"])
        if rewording:
            aliases.record(self.key, entry, rewording.similarity, self.now)
        return True


def _note_time_taken(run: Run, verdict: Future[Ruling | None]) -> None:
    if verdict.exception() is None:
        late_verdicts.note_seconds(run.seconds)
