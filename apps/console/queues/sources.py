"""Queues about library passages: those that changed under an entry, and entries made of them."""

from datetime import datetime
from functools import partial

from django.db.models import QuerySet
from django.urls import reverse

from apps.answercache.citing.selectors import under_review
from apps.answercache.faq import services as faq
from apps.answercache.faq.selectors import live_entries
from apps.answercache.faq.writing import Stamp
from apps.answercache.models import CitedPassage, FaqEntry, FaqProposal
from apps.console import roles
from apps.console.proposals import review, runs
from apps.console.queues.types import Action, Item, Queue
from apps.console.templatetags.console import ago
from apps.core.errors import Conflict
from apps.encyclopedia import services as encyclopedia
from apps.encyclopedia.models import Entry, Status

_EXPLANATION = (
    "A passage that the entry cites has changed or gone. The entry is withheld unless the new text "
    "was found not to contradict it. One that cites nothing is served to everyone."
)


def _in_the_faq(now: datetime) -> QuerySet[CitedPassage]:
    return under_review().filter(is_article=False, entry_id__in=live_entries().values("pk"))


def _in_the_encyclopedia(now: datetime) -> QuerySet[CitedPassage]:
    live = Entry.objects.filter(owner=None).exclude(status=Status.RETIRED)
    return under_review().filter(is_article=True, entry_id__in=live.values("pk"))


def _describe(slug: str, passage: CitedPassage) -> Item:
    assert passage.entry_id
    if passage.is_article:
        article, editor = Entry.objects.get(pk=passage.entry_id), "encyclopedia_entry"
        question, answer = article.question, article.answer
    else:
        entry, editor = FaqEntry.objects.get(pk=passage.entry_id), "answercache_answercache"
        question, answer = entry.question_text, entry.answer_text
    url = reverse(f"admin:{editor}_change", args=[passage.entry_id], query={"queue": slug})
    return Item(
        question,
        facts=[f"changed {ago(passage.changed_at)}" if passage.changed_at else ""],
        answer=answer,
        passages=[passage],
        link=("Edit", url),
        hidden_actions=[] if passage.successor_id else ["confirm"],
    )


def _swap(passage: CitedPassage, stamp: Stamp, *, keeps_citing: bool) -> None:
    assert passage.entry_id
    if keeps_citing and passage.successor_id is None:
        raise Conflict("There is no new text to confirm. Edit the entry to cite another passage.")
    entry_id, new_id = passage.entry_id, passage.successor_id if keeps_citing else None
    if passage.is_article:
        encyclopedia.swap_passage(
            entry_id=entry_id, old=passage, new_id=new_id, author_id=stamp.author_id, now=stamp.now
        )
    else:
        faq.swap_passage(entry_id=entry_id, old=passage, new_id=new_id, stamp=stamp)


def _retire(passage: CitedPassage, stamp: Stamp) -> None:
    assert passage.entry_id
    if passage.is_article:
        encyclopedia.retire(entry_id=passage.entry_id, author_id=stamp.author_id, now=stamp.now)
    else:
        faq.retire_entries(entry_ids=[passage.entry_id], stamp=stamp)


def _as_shown(passage: CitedPassage) -> str:
    """A page that showed other text confirms nothing."""
    return f"{passage.pk}:{passage.successor_id}"


def _describe_proposal(proposal: FaqProposal) -> Item:
    query = {"queue": "proposed", "proposal": proposal.pk}
    return Item(
        proposal.question,
        facts=[f"written by a model {ago(proposal.created_at)}"],
        answer=proposal.answer,
        passages=[proposal.passage],
        link=("Edit", reverse("admin:answercache_answercache_add", query=query)),
    )


_ACTIONS = {
    "confirm": Action(
        "The answer still holds",
        partial(_swap, keeps_citing=True),
        done="It now cites the new text.",
        note="Confirmed against a changed source",
    ),
    "drop": Action(
        "Serve without this source",
        partial(_swap, keeps_citing=False),
        done="It no longer cites that passage.",
        note="Dropped a source",
    ),
    "retire": Action("Retire", _retire, done="Retired.", note="Retired"),
}
CHANGED = Queue(
    "changed-sources",
    "Changed sources",
    "difference",
    _EXPLANATION,
    rows=_in_the_faq,
    describe=partial(_describe, "changed-sources"),
    actions=_ACTIONS,
    key=_as_shown,
)
CHANGED_IN_ARTICLES = Queue(
    "article-sources",
    "Encyclopedia sources",
    "difference",
    _EXPLANATION,
    rows=_in_the_encyclopedia,
    describe=partial(_describe, "article-sources"),
    actions=_ACTIONS,
    key=_as_shown,
    permission=roles.CHANGE_ARTICLES,
)
PROPOSED = Queue(
    "proposed",
    "Proposed entries",
    "auto_awesome",
    "FAQ entries that a model wrote from a library document, each checked against its passage. "
    "Ask for them in a library's list of documents. None is served until you accept it.",
    rows=lambda now: review.unanswered_proposals(),
    describe=_describe_proposal,
    actions={
        "accept": Action(
            "Accept", review.accept, done="Added to the FAQ.", note="Accepted a model's proposal"
        ),
        "dismiss": Action("Dismiss", lambda it, stamp: review.dismiss(it.pk), done="Dismissed."),
    },
    permission=roles.ADD_FAQ,
    news=runs.news,
)
