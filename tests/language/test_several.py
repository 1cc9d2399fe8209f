import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.language.turns.several import only_asks, questions_in

QUESTIONS = ["How do I pay?", "Where is my order?", "Can I return boots?", "Do you ship abroad?"]


@given(
    st.lists(st.sampled_from(QUESTIONS), min_size=1, max_size=3),
    st.sampled_from([" ", "\n", " Also, ", " And ", "\n- "]),
)
def test_joined_questions_come_apart(questions, joint):
    message = f"Hello, {joint.join(questions)} Thanks!"

    assert questions_in(message) == questions
    assert only_asks(message)


@pytest.mark.parametrize(
    "message", ["Do you take Visa and Mastercard?", "What are the pros and cons of renting?"]
)
def test_an_and_inside_one_question_does_not_split_it(message):
    assert questions_in(message) == [message]


def test_a_statement_is_no_question_and_may_bear_on_them():
    message = "I live in Peru. How do I pay?"

    assert (questions_in(message), only_asks(message)) == (["How do I pay?"], False)
