import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.answercache.matching.followups import is_follow_up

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


def test_the_same_words_are_a_follow_up_only_where_the_conversation_could_supply_a_subject():
    turn = "Why is the sky blue?"

    assert is_follow_up(turn, ["Tell me about Mars.", "What is its atmosphere made of?"])
    assert not is_follow_up(turn, ["How do I file my tax return?"])


@given(st.text(max_size=60))
def test_a_turn_that_opens_with_a_pronoun_is_dependent_whatever_follows(rest):
    assert is_follow_up(f"Are they {rest}", HISTORY)
