"""The proposals that await staff, and what staff do with them."""

from django.conf import settings
from django.db.models import QuerySet

from apps.answercache.faq import services
from apps.answercache.faq.content import Content
from apps.answercache.faq.selectors import live_entries
from apps.answercache.faq.writing import Stamp
from apps.answercache.models import FaqProposal
from apps.console.candidates.listing import canonical_hashes, covered_hashes
from apps.language.normalize import question_hash


def open_proposals() -> QuerySet[FaqProposal]:
    waiting = FaqProposal.objects.filter(is_dismissed=False, passage__entry_id=None)
    return waiting.select_related("passage__document__user__held_library").order_by("pk")


def unanswered_proposals() -> list[FaqProposal]:
    """Leaves out those whose very question staff have answered since."""
    covered = covered_hashes().union(canonical_hashes())
    known = {row["question_hash"] for row in covered}
    return [each for each in open_proposals() if question_hash(each.question) not in known]


def room() -> int:
    """For more of them, if all were accepted."""
    return int(settings.CACHE_GLOBAL_LIMIT) - live_entries().count() - len(unanswered_proposals())


def accept(proposal: FaqProposal, stamp: Stamp) -> None:
    content = Content(proposal.question, proposal.answer, passage_ids=(proposal.passage_id,))
    services.create_entry(content=content, stamp=stamp)
    close(proposal.pk)


def dismiss(proposal_id: int) -> None:
    FaqProposal.objects.filter(pk=proposal_id).update(is_dismissed=True)


def close(proposal_id: int) -> None:
    FaqProposal.objects.filter(pk=proposal_id).delete()
