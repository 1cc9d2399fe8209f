import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.language.turns.yes_or_no import read_consent

YES = "Yes|yes please|Yes, review them|Sure!|OK|ok, go ahead|Yep, do it.|Please do|y|👍"
YES += "|Yes, that's fine|sure, take a look|Yes, check my documents, thanks|why not"
YES += "|Yes, look at the lease|yes, you can|Yes I'd like you to review them|Sounds great"
NO = "No|No, this is fine|no thanks|Nope.|Not now|I’m good, thanks|Don't bother|ok, no|No need"
NO += "|No, don't review them|please don't|of course not|maybe later|No, thank you"
NO += "|No, just answer|No, a general answer is fine|No, that won't be necessary|No, thanks a lot"
NEITHER = "Yes, but what is escrow?|No, I meant the garage|No, that's wrong|Thanks|OK, thanks"
NEITHER += "|Yesterday|Nobody knows|yes no||Search my documents for rent|Do it in French|?"
NEITHER += "|Check the weather"


@pytest.mark.parametrize(("replies", "meaning"), [(YES, True), (NO, False), (NEITHER, None)])
def test_plain_replies(replies, meaning):
    assert [reply for reply in replies.split("|") if read_consent(reply) is not meaning] == []


@given(st.sampled_from(f"{YES}|{NO}".split("|")), st.text(max_size=40))
def test_a_reply_that_goes_on_is_no_answer(reply, more):
    assert read_consent(f"{reply} what is escrow {more}") is None
