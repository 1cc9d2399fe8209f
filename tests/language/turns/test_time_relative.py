import pytest

from apps.language.turns.time_relative import is_time_relative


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
