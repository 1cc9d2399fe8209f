"""Queues about the entries that exist."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from uuid import UUID

from django.db.models import QuerySet
from django.template.defaultfilters import pluralize
from django.urls import reverse

from apps.answercache.faq import review, services, suggestions
from apps.answercache.faq.writing import Stamp
from apps.answercache.models import FaqEntry, Flag
from apps.console.queues.types import Action, Item, Queue
from apps.console.templatetags.console import ago, share
from apps.language.normalize import question_hash


def _editor(entry_id: UUID, slug: str) -> str:
    return f"{reverse('admin:answercache_answercache_change', args=[entry_id])}?queue={slug}"


def _describe_entry(slug: str, entry: FaqEntry) -> Item:
    if entry.is_awaiting_answer:
        link = ("Write the answer", _editor(entry.pk, slug))
        return Item(entry.question_text, facts=[entry.category], link=link)
    facts = [
        f"{entry.hit_count:,} hit{pluralize(entry.hit_count)}",
        f"last hit {ago(entry.last_hit_at)}" if entry.last_hit_at else "",
        f"{share(entry.acceptance_rate)} of {entry.vote_count} accepted"
        if entry.vote_count
        else "",
        f"added {ago(entry.created_at)}",
    ]
    link = ("Edit", _editor(entry.pk, slug))
    return Item(entry.question_text, facts=facts, answer=entry.answer_text, link=link)


def _describe_flag(flag: Flag) -> Item:
    # Only what a user chose to send as feedback is theirs to show.
    asked = flag.question if flag.user_id else ""
    is_another_wording = asked and question_hash(asked) != flag.entry.question_hash
    return Item(
        flag.entry.question_text,
        facts=[f"flagged by {'a user' if flag.user_id else 'the judge'} {ago(flag.created_at)}"],
        quotes=[("Asked", asked), ("Comment", flag.comment)],
        answer=flag.entry.answer_text,
        link=("Fix the answer", _editor(flag.entry_id, "flagged")),
        hidden_actions=[] if is_another_wording else ["counter"],
    )


def _describe_suggestion(suggestion: suggestions.Suggestion) -> Item:
    entry = FaqEntry.objects.get(pk=suggestion.entry_id)
    verdict = "chosen, or the judge agrees" if suggestion.is_confirmed else "not judged"
    return Item(
        suggestion.text,
        facts=[f"asked by {suggestion.users} users", verdict],
        quotes=[("Entry", entry.question_text)],
        answer=entry.answer_text,
    )


def _add_as_counter_example(flag: Flag, stamp: Stamp) -> None:
    if flag.user_id:
        services.add_counter_example(entry_id=flag.entry_id, text=flag.question, stamp=stamp)
    services.resolve_flag(flag_id=flag.pk, stamp=stamp)


def _dismiss(suggestion: suggestions.Suggestion, stamp: Stamp) -> None:
    suggestions.dismiss(entry_id=suggestion.entry_id, question_hash=suggestion.question_hash)


def _settle(add: Callable[..., object], suggestion: suggestions.Suggestion, stamp: Stamp) -> None:
    add(entry_id=suggestion.entry_id, text=suggestion.text, stamp=stamp)
    _dismiss(suggestion, stamp)


_KEEP = Action(
    "Keep",
    lambda entry, stamp: services.confirm_entry(entry_id=entry.pk, stamp=stamp),
    done="Kept, with a new review date.",
    note="Reviewed and kept",
)
_RETIRE = Action(
    "Retire",
    lambda entry, stamp: services.retire_entries(entry_ids=[entry.pk], stamp=stamp),
    done="Retired. You can restore it from the list of entries.",
    note="Retired",
)


def _entry_queue(
    slug: str,
    title: str,
    icon: str,
    explanation: str,
    rows: Callable[[datetime], QuerySet[FaqEntry]],
) -> Queue:
    actions = {"keep": _KEEP, "retire": _RETIRE}
    return Queue(slug, title, icon, explanation, rows, partial(_describe_entry, slug), actions)


FLAGGED = Queue(
    "flagged",
    "Flagged",
    "flag",
    "Answers that someone called wrong. Changing an answer closes all its flags.",
    rows=lambda now: review.open_flags(),
    describe=_describe_flag,
    actions={
        "counter": Action(
            "It was another question",
            _add_as_counter_example,
            done="Added as a counter-example, so this entry no longer answers it.",
            note="Counter-example from a flag",
        ),
        "dismiss": Action(
            "Dismiss",
            lambda flag, stamp: services.resolve_flag(flag_id=flag.pk, stamp=stamp),
            done="Flag dismissed.",
        ),
    },
)
AWAITING = Queue(
    "awaiting",
    "Awaiting an answer",
    "edit_note",
    "Questions that only you can answer. They are not served until you do.",
    rows=lambda now: review.awaiting_answer(),
    describe=partial(_describe_entry, "awaiting"),
    actions={"retire": _RETIRE},
)
SUGGESTED = Queue(
    "phrasings",
    "Suggested phrasings",
    "lightbulb",
    "Wordings that nearly matched an entry, each asked by three users or more.",
    rows=lambda now: suggestions.pending(),
    describe=_describe_suggestion,
    key=lambda suggestion: f"{suggestion.entry_id}:{suggestion.question_hash}",
    actions={
        "accept": Action(
            "Add as a phrasing",
            partial(_settle, services.add_phrasing),
            done="Added. That wording is now an exact hit.",
            note="Accepted a suggested phrasing",
        ),
        "counter": Action(
            "Add as a counter-example",
            partial(_settle, services.add_counter_example),
            done="Added as a counter-example.",
            note="Counter-example from a suggestion",
        ),
        "dismiss": Action("Dismiss", _dismiss, done="Suggestion dismissed."),
    },
)
POORLY_ACCEPTED = _entry_queue(
    "low-acceptance",
    "Low acceptance",
    "thumb_down",
    "Users accepted these answers less than half of the time.",
    lambda now: review.poorly_accepted(),
)
RARELY_USED = _entry_queue(
    "rarely-used",
    "Rarely used",
    "trending_down",
    f"Under {review.FEWEST_HITS} hits after {review.TRIAL.days} days. More phrasings may help.",
    review.rarely_used,
)
IDLE = _entry_queue(
    "idle", "Idle", "bedtime", f"No hit in {review.LONGEST_IDLE.days} days.", review.idle
)
DUE = _entry_queue(
    "due", "Due for review", "event", "Their review date has come.", review.due_for_review
)
