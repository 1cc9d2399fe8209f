"""A queue asks for each decision once, and the decision reaches the users it concerns."""

import re

import pytest
from django.utils import timezone

from apps.answercache.models import FaqProposal
from apps.console.tasks import find_candidates
from apps.encyclopedia.services import report_wrong
from tests.accounts.factories import UserFactory
from tests.answercache.citing.factories import passage_of, policy
from tests.answercache.factories import EXPORT, EXPORT_REWORDED, cached, vote
from tests.answercache.faq.factories import answer_to, saved_entry
from tests.console.factories import ARTICLES, FAQ, act, asked_by, queue, said, text_of, titles
from tests.encyclopedia.factories import canonical, drafted, offered


def ask(api, question):
    return api.post("/api/v1/ask", {"question": question, "mode": "quick"}).json()


@pytest.mark.parametrize("make", [saved_entry, canonical])
def test_a_dismissed_complaint_gives_the_answer_back(console, api, model, make):
    make(EXPORT, "Use the menu.")
    api.post(f"/api/v1/answers/{ask(api, EXPORT)['id']}/feedback", {"verdict": "wrong"})
    model.say("A guess.", "Another guess.")
    assert ask(api, EXPORT_REWORDED)["answer"] == "A guess."
    assert "guess" in ask(api, EXPORT)["answer"]

    act(console, "flagged" if make is saved_entry else "reported", "dismiss")

    assert [ask(api, it)["answer"] for it in (EXPORT, EXPORT_REWORDED)] == ["Use the menu."] * 2


def test_dismissing_one_flag_leaves_other_users_and_answers_alone(console, user, other_user):
    entry = saved_entry(EXPORT, "Use the menu.")
    for each in (user, other_user):
        vote(each, entry, accepted=False)
        cached(each, EXPORT_REWORDED, "A client's guess.")
    cached(user, "What is my rent?", "800.")

    act(console, "flagged", "dismiss")

    assert answer_to(user, EXPORT_REWORDED) == "Use the menu."
    assert answer_to(user, "What is my rent?") == "800."
    assert answer_to(other_user, EXPORT_REWORDED) == "A client's guess."


@pytest.mark.parametrize("action", ["approve", "reject"])
def test_drafts_on_one_topic_make_one_card_and_take_one_decision(console, action):
    for number, asker in enumerate(UserFactory.create_batch(3)):
        drafted(asker, answer=f"Way {number}.")
    assert titles(console, "drafts") == [EXPORT]
    assert console.get(ARTICLES).context["cl"].result_count == 1

    act(console, "drafts", action)

    assert titles(console, "drafts") == []


def test_another_offered_text_gets_a_decision_of_its_own(console):
    for answer in ("One way.", "One way.", "Another way."):
        offered(UserFactory(), answer=answer)

    act(console, "drafts", "reject")

    assert [item.answer for item in queue(console, "drafts").values()] == ["Another way."]


def test_a_rejected_text_returns_only_if_it_is_offered(console):
    for asker in UserFactory.create_batch(3):
        drafted(asker)
    act(console, "drafts", "reject")

    drafted(UserFactory())
    assert titles(console, "drafts") == []
    offered(UserFactory())
    assert titles(console, "drafts") == [EXPORT]


def test_one_askers_complaint_does_not_keep_a_text_from_review(console, user):
    report_wrong(user_id=user.pk, entry_id=drafted(user), comment="", now=timezone.now())
    for asker in UserFactory.create_batch(3):
        drafted(asker)

    assert titles(console, "drafts") == [EXPORT]


def open_card(console, slug, action):
    """Returns what presses that button of the page as it is now."""
    url = f"{FAQ}review/{slug}/"
    form = dict(re.findall(r'name="(item|seen)" value="(.*?)"', text_of(console.get(url))))
    return lambda: said(console.post(url, {**form, "action": action}, follow=True))


def test_a_draft_that_changed_after_its_page_was_opened_is_not_approved(console):
    draft = canonical(answer="One way.", publish=False)
    approve = open_card(console, "drafts", "approve")

    canonical(answer="A colleague's way.", entry_id=draft.pk, publish=False)

    assert "changed after you opened" in approve()
    assert titles(console, "drafts") == [EXPORT]
    assert "Approved" in open_card(console, "drafts", "approve")()


def test_a_comment_that_came_after_the_page_was_opened_is_not_closed(console, user, other_user):
    entry = canonical()
    report_wrong(user_id=user.pk, entry_id=entry.pk, comment="Old.", now=timezone.now())
    dismiss = open_card(console, "reported", "dismiss")

    report_wrong(user_id=other_user.pk, entry_id=entry.pk, comment="Unsafe.", now=timezone.now())

    assert "changed after you opened" in dismiss()
    assert titles(console, "reported") == [EXPORT]


def test_reports_of_one_entry_make_one_card(console, user, other_user):
    entry = canonical()
    for each, comment in ((user, "Old."), (other_user, "Vague.")):
        report_wrong(user_id=each.pk, entry_id=entry.pk, comment=comment, now=timezone.now())

    [item] = queue(console, "reported").values()

    assert [text for _, text in item.quotes] == ["Old.", "Vague."]


@pytest.mark.parametrize("answered", [EXPORT, EXPORT_REWORDED])
def test_a_candidate_leaves_once_it_has_a_canonical_entry(console, answered):
    asked_by(UserFactory.create_batch(10), EXPORT)
    find_candidates()
    assert titles(console, "candidates") == [EXPORT]

    canonical(answered)
    if answered != EXPORT:
        find_candidates()

    assert titles(console, "candidates") == []


def test_a_proposal_leaves_once_its_question_is_answered(console):
    document, questions = policy(), [EXPORT, "What is escrow?", "When are you open?"]
    for question in questions:
        FaqProposal.objects.create(passage=passage_of(document), question=question, answer="A.")

    saved_entry(questions[0])
    canonical(questions[1])

    assert titles(console, "proposed") == questions[2:]
