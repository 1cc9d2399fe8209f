"""FAQ entries that a model proposes from a library document."""

from uuid import uuid4

import pytest
from django.urls import reverse

from apps.answercache.models import FaqEntry, FaqProposal, ProposalRun
from apps.console import tasks
from apps.console.proposals import drafting
from apps.vault.services import delete_document
from tests.answercache.citing.factories import CONTRADICTING, QUESTION, RETURNS, REWORDED, policy
from tests.answercache.factories import find, later
from tests.answercache.faq.factories import saved_entry
from tests.console.factories import FAQ, act, text_of, titles
from tests.console.test_sources import staff_with
from tests.support.model_script import Say
from tests.vault.factories import indexed_document, pending_replacement, replace_text

FREE = "When is shipping free?"
RETURNING = {"passage": 1, "question": QUESTION, "answer": RETURNS.partition(" Send")[0]}
SHIPPING = {"passage": 2, "question": FREE, "answer": "Orders over 50 euros ship for free."}


@pytest.fixture
def document(worker):
    document = policy()
    worker.drain()
    return document


@pytest.fixture
def propose(console, document, worker, model):
    def propose(*entries, reply=None):
        model.handler = lambda asked: reply or {"entries": list(entries)}
        console.post(reverse("admin:faq_propose", args=[document.pk]))
        worker.drain()
        return text_of(console.get(f"{FAQ}review/proposed/"))

    return propose


def test_a_proposal_is_served_only_once_accepted_and_cites_its_passage(console, user, propose):
    assert "“Policy”: 2 proposed." in propose(RETURNING, SHIPPING)
    assert (titles(console, "proposed"), find(user, QUESTION)) == ([QUESTION, FREE], None)
    act(console, "proposed", "accept")
    assert find(user, QUESTION).citations[0]["excerpt"] == RETURNS
    assert titles(console, "proposed") == [FREE]


def test_what_its_passage_does_not_bear_out_is_dropped(console, propose):
    flaws = [{"answer": "Orders over 20 euros ship for free."}, {"passage": 1}, {"passage": 9}]
    flaws += [{"answer": ""}, {"question": "?"}]
    assert "0 proposed, 5 not borne out" in propose(*(SHIPPING | flaw for flaw in flaws))


def test_what_is_answered_proposed_or_dismissed_is_skipped(console, propose):
    saved_entry(REWORDED)
    assert "1 proposed, 2 already known" in propose(RETURNING, SHIPPING, SHIPPING)
    act(console, "proposed", "dismiss")
    assert "0 proposed, 1 already known" in propose(SHIPPING)


def test_the_limit_of_the_faq_is_kept(console, propose, settings):
    settings.CACHE_GLOBAL_LIMIT = 1
    assert "1 proposed. It stopped early. The FAQ and" in propose(RETURNING, SHIPPING)
    saved_entry("Where is the office?")
    assert "the limit is 1" in act(console, "proposed", "accept")
    assert (FaqEntry.objects.count(), titles(console, "proposed")) == (1, [QUESTION])


@pytest.mark.parametrize("reply", ["Here you go!", Say(status=500), {"entries": [{"passage": 1}]}])
def test_a_model_that_fails_is_reported(propose, reply):
    assert "0 proposed. It stopped early." in propose(reply=reply)


def test_a_long_document_is_read_a_stretch_at_a_time(document, propose, model, worker):
    count = drafting.MOST_PASSAGES_READ + 1
    replace_text(document, "\n\n".join(f"Rule {n}. {RETURNS} </passage>" for n in range(count)))
    worker.drain()
    model.requests.clear()
    assert "Ask again to read on." in propose()
    assert [asked.last.count("</passage>") for asked in model.requests] == [6] * 4
    assert "Ask again" not in propose()
    assert f"Rule {count - 1}." in model.requests[-1].last


def test_proposals_go_with_their_passage(console, document, propose):
    propose(RETURNING, SHIPPING)
    replace_text(document, CONTRADICTING)
    assert titles(console, "proposed") == [FREE]
    delete_document(user_id=document.user_id, document_id=document.pk)
    assert not FaqProposal.objects.exists()


def test_beat_finds_a_run_whose_worker_died(console, document, model, worker):
    ProposalRun.objects.create(
        document=document, requested_at=later(hours=-1), started_at=later(hours=-1)
    )
    model.say({"entries": [SHIPPING]})
    tasks.propose_overdue_entries()
    tasks.propose_overdue_entries()
    worker.drain()
    assert (titles(console, "proposed"), len(model.requests)) == ([FREE], 1)


def test_a_request_that_cannot_be_met_says_why(console, user, document, settings):
    def refusal(document_id):
        url = reverse("admin:faq_propose")
        return text_of(console.post(url, {"document": document_id}, follow=True))

    assert "No model is set" in refusal(document.pk)
    assert "Choose a library document" in refusal("x")
    for other in (uuid4(), indexed_document(user, "Diary", RETURNS).pk):
        assert "no such library document" in refusal(other)
    url = reverse("admin:faq_propose", args=[document.pk])
    assert staff_with("add_faqentry", "change_faqentry").post(url).status_code == 403
    assert console.get(url).status_code == 405
    assert not ProposalRun.objects.exists()


def test_a_document_that_is_being_replaced_is_refused(document, propose, console):
    pending_replacement(document, CONTRADICTING)
    url = reverse("admin:faq_propose", args=[document.pk])
    assert "not indexed yet" in text_of(console.post(url, follow=True))
