"""An FAQ on the day that it is imported."""

import pytest

from apps.answercache.faq import traffic
from apps.answercache.lookup.explain import explain
from apps.answercache.matching.faq_evidence import CAUTIOUS_SHARE
from apps.providers.query import Query
from tests.answercache.factories import find
from tests.answercache.faq.factories import answer_to
from tests.answercache.faq.shop import ADS, ANSWERS, CANADA, PASSWORD, REFUND, open_shop


@pytest.fixture(autouse=True)
def shop(db):
    return open_shop()


@pytest.mark.parametrize(
    ("asked", "entry"),
    [
        ("remove ads", ADS),
        ("I'm tired of the ads in the app, is there some way to get rid of them?", ADS),
        ("how do i reste my pasword", PASSWORD),
        ("Hello,\n\nhow many days until I get my refund?\n\nBest regards,\nAna Silva", REFUND),
        ("I forgot my password and need to reset it", PASSWORD),
    ],
)
def test_a_question_in_the_users_words_is_served(user, asked, entry):
    assert answer_to(user, asked) == ANSWERS[entry]


@pytest.mark.parametrize(
    "asked",
    [
        "Do you ship to Mexico?",
        "Do you ship from Canada?",
        "Is delivery to Brazil something that you can do?",
        "How do I reset my router?",
        "How do I add ads to the app?",
        "How long does a repair take?",
        "Why is the sky blue?",
    ],
)
def test_another_question_on_an_entrys_subject_is_not(user, asked):
    assert find(user, asked) is None


def test_without_the_verifier_a_free_rewording_is_not_served(user, settings):
    settings.VERIFIER = ""

    assert find(user, "I forgot my password and need to reset it") is None
    assert find(user, "How can I reset my password?")


@pytest.mark.parametrize(
    "message",
    [f"{CANADA} {REFUND}", "Hi, do you ship to Canada and how long does a refund take? Thanks"],
)
def test_two_questions_get_both_answers(user, shop, message):
    hit = find(user, message)

    assert ANSWERS[CANADA] in hit.answer
    assert ANSWERS[REFUND] in hit.answer
    assert [each["id"] for each in hit.entries] == [str(shop[it].pk) for it in (CANADA, REFUND)]


@pytest.mark.parametrize(
    "message",
    [
        f"{PASSWORD} Who founded the company?",
        f"I live in Peru. {CANADA} {REFUND}",
        f"Translate into French:\n{CANADA} {REFUND}",
        f"{CANADA} Is it free? Can I pay later? Who is your CEO? Who owns the firm?",
    ],
)
def test_half_an_answer_is_not_served(user, message):
    assert find(user, message) is None


def test_questions_that_fit_poorly_make_it_more_cautious_and_each_counts_once(user):
    first = traffic.unanswered_share()
    assert first >= CAUTIOUS_SHARE
    explain("Can the refund go to a different card?")
    find(user, "Why is the sky blue?")
    assert traffic.unanswered_share() == first

    for thing in ("a replacement", "an exchange", "a repair", "a credit note"):
        find(user, f"Can I get {thing} instead of a refund?")
    raised = traffic.unanswered_share()
    find(user, "Hello Sam, can I get a repair instead of a refund?")

    assert first < raised == traffic.unanswered_share()


def test_one_user_counts_for_only_so_much_a_day(user, other_user):
    for number in range(200):
        traffic.note(user.pk, Query(f"Question {number}"), 0.3)
    before = traffic.unanswered_share()

    traffic.note(user.pk, Query("One more"), -1)
    assert traffic.unanswered_share() == before
    traffic.note(other_user.pk, Query("Another"), -1)
    assert traffic.unanswered_share() < before
