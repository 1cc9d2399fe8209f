"""`max_tokens` and `stop` hold for every kind of answer."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.chat.writing.room import Room
from apps.core.text import estimate_tokens
from apps.providers.types import Stop
from tests.answercache.factories import published
from tests.chat.support import DEPOSIT, GENERAL
from tests.gateway.support import URL, body, complete, is_hit, reason_of, say, text_of

TRIAL = "Is there a free trial?"
STAFFS = "Yes, for thirty days. After that, the plan that you chose is billed by the month."
LONG = " ".join(f"word{number}" for number in range(300))


@pytest.mark.parametrize("mode", ["quick", "contemplate", "council", "utility"])
def test_a_model_that_ignores_them_is_held_to_them(api, model, mode):
    model.handler = lambda _: LONG
    short = complete(api, GENERAL, max_tokens=5, model=mode)
    stopped = complete(api, GENERAL, stop=" word3", model=mode)

    assert LONG.startswith(text_of(short))
    assert (0 < len(text_of(short).split()) <= 5, reason_of(short)) == (True, "length")
    assert (text_of(stopped), reason_of(stopped)) == ("word0 word1 word2", "stop")


def test_a_stopped_answer_serves_only_the_same_stop(api, model):
    model.handler = lambda _: LONG
    say(api, GENERAL, stop=["word3"])

    assert is_hit(complete(api, GENERAL, stop="word3"))
    assert say(api, GENERAL) == LONG


def test_a_reply_may_stop_before_its_first_word(api, model):
    model.say(LONG)

    assert say(api, GENERAL, stop="word0") == ""


def test_the_staffs_answer_is_held_to_them(api):
    published(TRIAL, STAFFS)
    short, stopped = complete(api, TRIAL, max_tokens=4), complete(api, TRIAL, stop=["month", "."])

    assert (text_of(short), reason_of(short)) == ("Yes, for thirty ", "length")
    assert (text_of(stopped), reason_of(stopped)) == ("Yes, for thirty days", "stop")
    assert say(api, TRIAL, max_tokens=500) == STAFFS


def test_quotes_are_held_to_them_and_not_cached_short(api, lease):
    quoted, again = (complete(api, DEPOSIT, max_tokens=9, model="contemplate") for _ in range(2))

    assert estimate_tokens(text_of(quoted)) <= 9
    assert (reason_of(again), is_hit(again)) == ("length", False)


@pytest.mark.parametrize("limit", [{"max_tokens": 20}, {"stop": "\n"}])
def test_an_offer_with_no_room_is_not_made_so_a_yes_reads_nothing(api, assistant, lease, limit):
    answer = say(api, DEPOSIT, **limit)

    assert answer == "General answer number 1."
    assert "800" not in say(api, DEPOSIT, answer, "yes")


def test_wide_limits_leave_the_offer_and_the_sources(api, assistant, lease):
    limits = {"max_tokens": 4096, "stop": "Observation:"}

    assert "- [1] Mill Lane" in say(api, DEPOSIT, say(api, DEPOSIT, **limits), "yes", **limits)


@pytest.mark.parametrize("stop", [7, [7], ["a"] * 17, "a" * 1001])
def test_a_bad_stop_is_refused(api, stop):
    assert api.post(URL, body(GENERAL, stop=stop)).json()["error"]["param"] == "stop"


@given(st.text("ab é\n"), st.none() | st.integers(1, 6), st.lists(st.text("ab\n", min_size=1)))
def test_a_cut_text_is_a_beginning_that_ends_for_a_reason(text, max_tokens, stop):
    kept, reason = Room(max_tokens, stop).cut(text)

    assert text.startswith(kept)
    assert not any(sequence in kept for sequence in stop)
    assert max_tokens is None or estimate_tokens(kept) <= max_tokens
    assert kept == text or reason is Stop.CUT_OFF or text[len(kept) :].startswith(tuple(stop))
