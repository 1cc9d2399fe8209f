from django.urls import reverse

from apps.console.candidates.listing import close_candidate, describe, open_groups
from apps.console.models import QuestionGroup
from apps.console.queues.types import Action, Item, Queue
from apps.console.templatetags.console import ago

_WORDINGS_SHOWN = 5


def _describe(group: QuestionGroup) -> Item:
    candidate = describe(group)
    title, *others = candidate.wordings or ["No one wording has been used by three users yet"]
    quotes = [("Also asked", wording) for wording in others[:_WORDINGS_SHOWN]]
    editor = reverse("admin:answercache_answercache_add")
    return Item(
        title,
        facts=[
            f"asked {group.asks:,} times by {group.users:,} users",
            f"last {ago(group.last_asked_at)}",
            "high stakes" if group.is_high_stakes else "",
            "answered consistently" if group.is_consistent else "",
        ],
        quotes=quotes if candidate.wordings else [("In common", ", ".join(candidate.shared_words))],
        link=("Promote", f"{editor}?queue=candidates&candidate={group.pk}"),
    )


CANDIDATES = Queue(
    "candidates",
    "Candidates",
    "trending_up",
    "Questions that keep being asked, or that carry high stakes and keep getting the same answer. "
    "Users' answers are private, so write or generate a fresh one.",
    rows=lambda now: open_groups(),
    describe=_describe,
    actions={
        "dismiss": Action(
            "Dismiss",
            lambda group, stamp: close_candidate(group_id=group.pk, now=stamp.now),
            done="Candidate dismissed.",
        )
    },
)
