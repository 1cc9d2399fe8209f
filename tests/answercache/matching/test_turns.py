import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.answercache.matching.corrections import is_correction
from apps.answercache.matching.followups import is_follow_up
from apps.answercache.matching.volatility import is_time_relative

HISTORY = ["Tell me about the Danube river.", "Which countries does it cross?"]


@pytest.mark.parametrize(
    "turn",
    [
        "How long is it?",
        "Why is that?",
        "What about the Rhine?",
        "And in winter?",
        "What are the main risks?",
        "Who founded the city?",
        "Can I swim there?",
        "Which one is the deepest?",
        "What did I just say?",
        "What's my name?",
        "Summarise our conversation",
        "Give me an example",
        "shorter please",
        "continue",
        "In French, please",
        "That's wrong, check the map",
        "Et pourquoi ?",
        "¿Y cuánto mide?",
        "Wie lang ist er?",
        "Quelle est sa longueur totale en kilomètres ?",
        "它有多长？",
        "А почему?",
    ],
)
def test_a_dependent_turn_is_recognised(turn):
    assert is_follow_up(turn, HISTORY)
    assert not is_follow_up(turn, [])


@pytest.mark.parametrize(
    "turn",
    [
        "How deep is the Danube?",
        "What is the capital of Hungary?",
        "How do I export my notes?",
        "Why does bread rise?",
        "how do vaccines work",
        "What is escrow and how does it work?",
        "Explain escrow",
        "Is there a free trial?",
        "Is it possible to split a payment?",
        "What can you help me with?",
        "What are the different modes?",
        "Is my data private?",
        "Wie beantrage ich einen neuen Reisepass in Berlin?",
    ],
)
def test_a_standalone_question_stays_one_in_mid_conversation(turn):
    assert not is_follow_up(turn, HISTORY)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("What is on the menu today?", True),
        ("What's the weather in Oslo?", True),
        ("Who is the current treasurer?", True),
        ("What is the latest version of Python?", True),
        ("How much did we spend last month?", True),
        ("What time is it?", True),
        ("How many days until Christmas?", True),
        ("Is the shop open right now?", True),
        ("今天几号？", True),
        ("What's the news?", True),
        ("How do I get to the airport today?", True),
        ("How do I check the current branch in git?", False),
        ("How do I keep my software up to date?", False),
        ("What happened 65 million years ago?", False),
        ("What is the last day to cancel?", False),
        ("How do I open a current account?", False),
        ("What is alternating current used for?", False),
        ("What is the last day of February called?", False),
        ("How does weather form?", False),
        ("What did we spend in March 2024?", False),
        ("Do you know how snow forms?", False),
    ],
)
def test_time_relative_questions(question, expected):
    assert is_time_relative(question) is expected


@pytest.mark.parametrize(
    ("turn", "expected"),
    [
        ("That's not right", True),
        ("No, that’s wrong. It is 950.", True),
        ("Hmm, that isn't correct", True),
        ("You're mistaken", True),
        ("Wrong!", True),
        ("Your answer is out of date", True),
        ("I don't think that's true", True),
        ("Das stimmt nicht", True),
        ("That's right", False),
        ("That's not wrong", False),
        ("What is wrong with my code?", False),
        ("Wrong number calls: how do I block them?", False),
        ("Is it wrong to lie?", False),
        ("How do I say “that's not right” in Spanish?", False),
    ],
)
def test_corrections(turn, expected):
    assert is_correction(turn) is expected


@given(st.text(max_size=60))
def test_a_turn_that_opens_with_a_pronoun_is_dependent_whatever_follows(rest):
    assert is_follow_up(f"Are they {rest}", HISTORY)
