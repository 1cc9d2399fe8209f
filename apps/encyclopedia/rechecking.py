"""Decides whether an FAQ or encyclopedia entry is served while its changed source awaits review."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import QuerySet

from apps.answercache.citing.selectors import under_review
from apps.answercache.locks import lock_faq
from apps.answercache.models import CitedPassage, FaqEntry, Finding, PassageState
from apps.core import prompts, sql, versions
from apps.encyclopedia.integrity.changes import Result, compare
from apps.encyclopedia.models import Entry
from apps.providers.choice import choose
from apps.providers.run import Run

_OVERDUE = timedelta(minutes=1)
_OVERDUE_AT_ONCE = 100
_JUDGE_SECONDS = 30
_BY_THE_JUDGE = {
    Finding.HOLDS: "",
    Finding.CONTRADICTED: "the judge finds that the new text contradicts the answer",
    Finding.UNCLEAR: "the judge cannot tell whether the answer still holds",
}


def overdue(now: datetime) -> list[int]:
    """Passages whose message was lost."""
    late = _unchecked().filter(changed_at__lt=now - _OVERDUE)
    return list(late.values_list("pk", flat=True)[:_OVERDUE_AT_ONCE])


def check(*, passage_id: int) -> None:
    passage = _unchecked().filter(pk=passage_id).first()
    # Read after the passage, so that an edit in between moves `changed_at` and voids this check.
    if not (passage and passage.successor and (entry := _entry_of(passage))):
        return
    texts = entry | {"old": passage.with_heading, "new": passage.successor.with_heading}
    sql.release_connection()
    result = compare(**texts)
    if result.finding != Finding.CONTRADICTED:
        result = _judged(texts) or result
    _record(passage, result)


def _unchecked() -> QuerySet[CitedPassage]:
    return under_review().filter(state=PassageState.CHANGED, finding="")


def _entry_of(passage: CitedPassage) -> dict[str, str] | None:
    assert passage.entry_id
    articles = Entry.objects.filter(pk=passage.entry_id).values_list("question", "answer")
    faq = FaqEntry.objects.filter(pk=passage.entry_id).values_list("question_text", "answer_text")
    row = (articles if passage.is_article else faq).first()
    return {"question": row[0], "answer": row[1]} if row else None


def _judged(texts: dict[str, str]) -> Result | None:
    verdict = choose(
        system=prompts.render("encyclopedia/changed_source_system"),
        message=prompts.render("encyclopedia/changed_source", **texts),
        field="verdict",
        among=Finding.values,
        seconds=_JUDGE_SECONDS,
        run=Run(),
    )
    return Result(Finding(verdict), _BY_THE_JUDGE[Finding(verdict)]) if verdict else None


@transaction.atomic
def _record(passage: CitedPassage, result: Result) -> None:
    # Answers that were written while the entry was withheld must now be looked at again.
    if result.holds and passage.is_article:
        versions.bump_shared("encyclopedia")
    elif result.holds:
        lock_faq()
        versions.bump_shared("faq")
    as_read = {"pk": passage.pk, "changed_at": passage.changed_at, "finding": ""}
    CitedPassage.objects.filter(**as_read).update(finding=result.finding, reason=result.reason)
