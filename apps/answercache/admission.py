"""Decides whether an entry that matched may be served: its age, staff's overrides, the judge."""

from dataclasses import dataclass
from datetime import datetime

from django.conf import settings
from django.db import transaction

from apps.answercache import confidence, invalidation, judge, locks, screening
from apps.answercache.candidates import Entry
from apps.answercache.judge import Ruling
from apps.answercache.models import Phrasing, PhrasingKind
from apps.answercache.types import Key, Options
from apps.providers.query import Query
from apps.providers.run import Run
from apps.vault.models import Document

_SUMMARIES = 10


@dataclass
class Admission:
    """One lookup's terms, and what is left of its allowance of judge calls."""

    key: Key
    options: Options
    run: Run
    now: datetime
    judge_calls_left: int

    def confidence_in(self, entry: Entry) -> float:
        if entry.is_global:
            return entry.standing.confidence_score
        return confidence.confidence(entry.standing, self.now)

    def is_current(self, entry: Entry, question: Query) -> bool:
        """`question` is the entry's own."""
        return self._meets_options(entry) and screening.passes(entry, question, self.now)

    def is_still_valid(self, entry: Entry) -> bool:
        """For a sure match. With no judge, an old entry serves until it decays or expires."""
        is_due = not entry.is_global and confidence.needs_revalidation(entry.standing, self.now)
        return not (is_due and judge.is_set()) or self.is_approved(entry)

    def is_approved(self, entry: Entry, *, alias_at: float | None = None) -> bool:
        """Ask the judge. `alias_at` is the similarity of a wording to remember if it agrees."""
        if self.judge_calls_left == 0 or not judge.is_set():
            return False
        self.judge_calls_left -= 1
        ruling = judge.rule(
            cached_question=entry.question,
            cached_answer=entry.answer,
            asked=self.key.query.text,
            summaries=self._summaries(entry),
            run=self.run,
        )
        if ruling is Ruling.OUTDATED:
            invalidation.mark_outdated(entry_id=entry.id, now=self.now)
        return ruling is Ruling.APPLIES and self._record_approval(entry, alias_at)

    def _meets_options(self, entry: Entry) -> bool:
        max_age, least = self.options.max_age, self.options.min_confidence
        retire_under = settings.CACHE_RETIRE_CONFIDENCE
        if entry.is_global:
            is_wanted = self.options.include_global
        else:
            is_spent = confidence.is_spent(entry.standing, self.now, retire_under=retire_under)
            is_wanted = self.options.include_own and not is_spent
        age = max(self.now, entry.answered_at) - entry.answered_at
        is_young = max_age is None or age < max_age
        return is_wanted and is_young and (least is None or self.confidence_in(entry) >= least)

    def _summaries(self, entry: Entry) -> list[str]:
        if not entry.source_document_ids:
            return []
        sources = Document.objects.filter(
            user_id=self.key.user_id, pk__in=entry.source_document_ids
        )
        found = sources.values_list("title", "inventory__auto_summary")[:_SUMMARIES]
        return [f"{title}: {summary}" for title, summary in found]

    @transaction.atomic
    def _record_approval(self, entry: Entry, alias_at: float | None) -> bool:
        """False if the entry was invalidated or edited while the judge was reading it."""
        row = locks.lock_entry(entry.id)
        if row is None or not row.is_valid or row.answer_text != entry.answer:
            return False
        if row.is_global and row.last_validated_at != entry.answered_at:
            return False
        if not row.is_global:
            row.last_validated_at = self.now
            row.save(update_fields=["last_validated_at"])
        if alias_at is not None:
            Phrasing.objects.bulk_create(self._aliases(entry, alias_at), ignore_conflicts=True)
        return True

    def _aliases(self, entry: Entry, similarity: float) -> list[Phrasing]:
        query = self.key.query
        owner = {"entry_id": entry.id, "user_id": self.key.user_id}
        fields = {**owner, "similarity": similarity, "created_at": self.now}
        alias = Phrasing.of(
            query.text, query.vector, query.embedder.id, kind=PhrasingKind.ALIAS, **fields
        )
        suggestion = Phrasing.of(query.text, None, "", kind=PhrasingKind.SUGGESTION, **fields)
        return [alias, suggestion] if entry.is_global else [alias]
