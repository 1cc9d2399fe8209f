"""The rules that decide whether an answer may be reused: literals, bearing, novelty and tasks."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.language.instructions import sets_a_task
from apps.language.normalize import fold_prose, normalize
from apps.language.turns.bearing import may_bear_on
from apps.language.turns.corrections import is_correction
from apps.language.turns.novelty import asks_for_something_new

WORDS = st.lists(st.sampled_from(["why", "does", "rain", "fall", "from", "clouds"]), min_size=2)
CODE = st.text("abAB()[]+-*=_.,<>", min_size=1, max_size=12)


@given(WORDS, st.sampled_from([str.upper, str.title, str.capitalize]), st.sampled_from("?.!"))
def test_prose_is_folded(words, recase, end):
    assert normalize(recase("  ".join(words)) + end) == " ".join(words)


@given(CODE, CODE)
def test_code_in_backticks_is_the_same_only_if_it_is_equal(one, other):
    keys = {normalize(f"What does `{code}` do?") for code in (one, other)}
    assert len(keys) == len({one, other})


@given(st.text(max_size=200))
def test_a_key_only_ever_adds_to_the_folded_text(text):
    assert normalize(text).startswith(fold_prose(text))


@given(st.text(max_size=200))
def test_a_question_never_bears_on_itself_and_no_rule_raises(text):
    assert not may_bear_on(text, text)
    assert {may_bear_on(text, "Why?"), asks_for_something_new(text)} <= {True, False}
    assert sets_a_task(text) in (True, False, None)


@pytest.mark.parametrize(
    ("earlier", "bears"),
    [
        ("I live in Ghent.", True),
        ("Keep it short", True),
        ("Could you answer in Spanish?", True),
        ("I'm vegan, what can I cook?", True),
        ("Ich wohne in Gent und bin sechzehn.", True),
        ("It went up to 950, is that legal?", True),
        ("Explain everything in French.", True),
        ("List prices in euros.", True),
        ("Allergic to nuts", True),
        ("Who won the World Cup in 1998?", False),
        ("Who wrote Middlemarch?", False),
        ("Thanks! Tell me about otters.", False),
        ("history of jazz", False),
    ],
)
def test_statements_and_orders_bear_on_any_question(earlier, bears):
    assert may_bear_on(earlier, "What is the legal drinking age?") is bears


@pytest.mark.parametrize(
    ("question", "is_new"),
    [
        ("Roll a six-sided die", True),
        ("Can you come up with a team name?", True),
        ("Give me another example", True),
        ("Generate a random 6-digit code", True),
        ("Hi can you write a poem about my class", True),
        ("A haiku about rain", True),
        ("Can you tell me how to reset my password?", False),
        ("Tell me about random forests", False),
        ("Create a new project", False),
        ("What is a random variable?", False),
        ("How do I write a haiku?", False),
        ("Write a function that makes a random password", False),
    ],
)
def test_asking_about_chance_or_art_is_not_asking_for_it(question, is_new):
    assert asks_for_something_new(question) is is_new


@pytest.mark.parametrize(
    ("instructions", "verdict"),
    [
        ("You are a French translator.", True),
        ("Rewrite the following in plain words.", True),
        ("You are a helpful assistant. Never translate the user's message.", False),
        ("You are a helpful assistant that translates English to French.", True),
        ("Translate each message and reply with the translation only.", True),
        ("You are a spam filter. Say SPAM or HAM.", True),
        ("You are Acme support. If the question is off topic, do not answer it.", False),
        ("You are a support agent for a translation agency.", False),
        ("You are Acme support. Analyze the user's question carefully.", None),
        ("", False),
        ("Be brief.", None),
    ],
)
def test_instructions_set_a_task_or_give_a_persona(instructions, verdict):
    assert sets_a_task(instructions) is verdict


def test_a_counter_claim_is_no_correction_where_it_answers_a_question():
    assert is_correction("no, it's a cat")
    assert not is_correction("no, it's a cat", answers_a_question=True)
    assert is_correction("no, it's 950", answers_a_question=True)


@pytest.mark.parametrize(
    "remark",
    [
        "no, it's fine",
        "That is actually very helpful",
        "Actually that's right",
        "No, that's it, thanks",
        "In fact, this is exactly what I needed",
        "Actually, it's for my son",
        "Actually, my dog is 4. What should he eat?",
    ],
)
def test_a_remark_is_no_correction(remark):
    assert not is_correction(remark)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("len('a  b')", "len('a b')"),
        ("WHERE name = 'Bob'", "WHERE name = 'bob'"),
        ("100 Mbit/s", "100 MBit/s"),
        ("5 mg", "5 Mg"),
        ("yyyy-MM-dd", "yyyy-mm-dd"),
        ("myURL", "myurl"),
        ("(2+3)!", "(2+3)"),
    ],
)
def test_literals_in_a_sentence_have_keys_of_their_own(one, other):
    assert normalize(f"Explain {one}") != normalize(f"Explain {other}")
