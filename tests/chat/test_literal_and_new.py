"""Text that counts sign for sign, and requests whose answer is meant to differ."""

import pytest

from tests.answercache.factories import published
from tests.chat.support import ask, tier

LOOP = "What does this print?\nfor n in range(3):\n    total = n\n{}print(total)"


@pytest.mark.parametrize(
    ("first", "then"),
    [
        ("What does git branch -d do?", "What does git branch -D do?"),
        ("What is (2+3)*4?", "What is 2+(3*4)?"),
        (LOOP.format("    "), LOOP.format("")),
        ("Is there a ferry at 6am?", "Is there a ferry at 6pm?"),
        ("How long does a download of 100 MB take?", "How long does a download of 100 Mb take?"),
        ("What does getUser do in this library?", "What does GetUser do in this library?"),
    ],
)
def test_a_sign_that_differs_is_a_miss_whatever_the_judge_says(api, assistant, first, then):
    answers = assistant.handler
    assistant.handler = lambda it: {"verdict": "applies"} if it.json_schema else answers(it)
    ask(api, first)

    assert tier(ask(api, first)) == "exact"
    assert tier(ask(api, then)) == "computed"


def test_the_faq_takes_a_flag_literally_too(api, assistant):
    published("What does git branch -d do?")

    assert tier(ask(api, "what does git branch -d do")) == "exact"
    assert tier(ask(api, "What does git branch -D do?")) == "computed"


@pytest.mark.parametrize(
    ("first", "then"),
    [
        ("Generate a random password of 16 characters",) * 2,
        ("Write a haiku about rain", "Write a different haiku about rain"),
        ("Tell me another joke",) * 2,
    ],
)
def test_something_new_is_computed_each_time(api, assistant, first, then):
    assert ask(api, first)["answer"] != ask(api, then)["answer"]


def test_something_new_is_refused_by_the_cache_route(api):
    entry = {"question": "Write a haiku about rain", "answer": "Rain."}
    stored = api.post("/api/v1/cache/entries", entry).json()

    assert stored == {"stored": False, "reason": "asks_for_something_new"}
