"""What people really type: slips, other spellings, and a greeting around the question."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.answercache.matching.pairs import Verdict, compare
from apps.language.courtesies import without_courtesies
from apps.providers.query import Query
from tests.answercache.factories import cached, find

PASSWORD = "How do I reset my password?"


def verdicts(one, other):
    return {compare(Query(a), Query(b)).verdict for a, b in ((one, other), (other, one))}


@pytest.mark.parametrize(
    ("known", "asked"),
    [
        (PASSWORD, "how do i reset my pasword"),
        (PASSWORD, "How do I reste my password?"),
        (PASSWORD, "Hi there, how do I reset my password? Thanks!"),
        (
            PASSWORD,
            "Dear team,\n\nHow do I reset my password?\n\nKind regards,\nAna Silva\nAcme Ltd",
        ),
        (
            "Can I customize the color of my organizer?",
            "Can I customise the colour of my organiser?",
        ),
        ("When will I receive my refund?", "When will I recieve my refund?"),
    ],
)
def test_it_is_served_whichever_was_asked_first(user, other_user, known, asked):
    for asker, first, second in ((user, known, asked), (other_user, asked, known)):
        entry = cached(asker, first)
        assert find(asker, second).entry_id == entry.pk


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("What is the dose of hydroxyzine?", "What is the dose of hydralazine?"),
        ("What is the dose of hydralazine?", "How much hydroxyzine is normally taken?"),
        ("What is prednisone for?", "What is prednisolone for?"),
        ("Is sulfate bad for asthma?", "Does sulfite make asthma worse?"),
        ("What does printf return?", "What does sprintf return?"),
        ("What does getUser do?", "What does getUsers do?"),
        ("Where is the ileum?", "Where is the ilium?"),
        ("How do I start a trial?", "How do I start a trail?"),
        ("Where is order AB-1043?", "Where is order AB-1034?"),
    ],
)
def test_a_near_identical_real_word_is_no_typo(one, other):
    assert Verdict.SAME not in verdicts(one, other)


@pytest.mark.parametrize(
    "message", ["Hello!", "Thanks", "What is the French for please?", "Who sang Hello, Dolly?"]
)
def test_a_courtesy_that_is_the_message_or_its_subject_stays(message):
    assert without_courtesies(message) == message


@given(st.integers(1, 6))
def test_any_two_swapped_letters_are_forgiven(place):
    letters = list("password")
    letters[place : place + 2] = letters[place + 1], letters[place]

    assert verdicts(PASSWORD, PASSWORD.replace("password", "".join(letters))) == {Verdict.SAME}


@given(st.text(max_size=60))
def test_what_is_left_of_any_text_is_part_of_it(text):
    assert without_courtesies(text) in (text + text.replace("\r\n", "\n"))


@pytest.mark.parametrize(
    "message",
    [
        "Do you ship to Canada? Thanks\nSorry, I meant Mexico",
        "What is the dose of paracetamol?\nThanks,\nSam\nThis is for a baby",
        "Proofread this: We met today. Regards, Tom",
    ],
)
def test_what_follows_or_holds_a_sign_off_may_matter_and_stays(message):
    assert without_courtesies(message) == message
