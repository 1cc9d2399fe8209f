import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.providers.chat.ending import Ending
from apps.providers.structured import ask_json
from apps.providers.types import Message, Reply, Stop
from tests.providers.factories import VERDICT, asking, both_ways, streamed
from tests.support.model_server import Say

LONG_WORDS = "Internationalisation considerations notwithstanding"
THOUGHT_400_WROTE_5 = {
    "anthropic": {"output_tokens": 405, "output_tokens_details": {"thinking_tokens": 400}},
    "openai": {"output_tokens": 405, "output_tokens_details": {"reasoning_tokens": 400}},
    "compatible": {"prompt_tokens": 9, "completion_tokens": 5, "total_tokens": 414},
}


@both_ways
def test_a_reply_ends_before_the_first_stop_sequence(model, chat, run, ask):
    model.say("Thought: look. Final word. Observation: made up")

    reply = ask(chat, asking(stop=["Observation:", ". Final wo"]), run)

    assert (reply.text, reply.stop) == ("Thought: look", Stop.COMPLETE)


def test_a_stream_hangs_up_at_a_stop_sequence_and_is_still_charged(model, chat, run):
    model.say(Say("one two three four five", hang_after=4))

    pieces, _ = streamed(chat, asking(stop=["o three"]), run)

    assert "".join(pieces) == "one tw"
    assert model.requests[0].disconnected.wait(5)
    assert run.usage.input_tokens
    assert run.usage.output_tokens


def test_the_start_of_a_stop_sequence_is_shown_in_the_end(model, chat, run):
    model.say("It is the END")

    assert "".join(streamed(chat, asking(stop=["END OF TEXT"]), run)[0]) == "It is the END"


@both_ways
@pytest.mark.parametrize("usage", [True, False])
@pytest.mark.parametrize("words", [12, 300])
def test_a_reply_past_the_limit_is_cut_off(model, chat, run, ask, usage, words):
    model.say(Say("so " * words, usage=usage))

    reply = ask(chat, asking(max_tokens=5), run)

    assert (reply.text, reply.stop) == ("so so so so so", Stop.CUT_OFF)


@both_ways
def test_a_reply_that_the_vendor_counts_as_within_the_limit_is_whole(model, chat, vendor, run, ask):
    model.say(Say(LONG_WORDS, thinking="At length.", usage=THOUGHT_400_WROTE_5[vendor]))

    reply = ask(chat, asking(max_tokens=5), run)

    assert (reply.text, reply.stop) == (LONG_WORDS, Stop.COMPLETE)
    assert reply.usage.output_tokens == 405


def test_thinking_of_unknown_length_does_not_count_against_the_reply(model, adapter, run):
    model.say(Say("Internationalisation, largely.", thinking="At length.", usage=(9, 405)))

    assert adapter("anthropic").complete(asking(max_tokens=5), run).stop is Stop.COMPLETE


def test_a_limit_at_the_models_own_is_sent_without_room_for_thinking(model, adapter, run):
    refusal = "max_tokens: 68096 > 64000, which is the maximum allowed number of output tokens"
    model.say(Say(status=400, error=refusal))

    adapter("anthropic").complete(asking(max_tokens=64_000), run)

    assert model.requests[1].max_tokens == 64_000


def test_our_own_json_may_run_past_its_limit(model, chat, run):
    model.say(Say('{\n    "verdict":    "yes"\n}', usage=(9, 30)))

    assert ask_json(chat, asking(json_schema=VERDICT, max_tokens=3), run) == {"verdict": "yes"}


_TEXTS = st.text("ab é護\n", max_size=6)


@given(
    st.lists(_TEXTS), st.lists(_TEXTS, max_size=3), st.none() | st.integers(1, 6), st.integers(0, 9)
)
def test_what_was_shown_starts_the_reply_however_it_was_split(pieces, stops, limit, counted):
    request = asking(stop=stops, max_tokens=limit)
    whole = Reply(Message("assistant", "".join(pieces)), Stop.COMPLETE, text_tokens=counted or None)
    ending = Ending(request)

    shown = "".join(ending.feed(piece) for piece in pieces if not ending.is_reached)
    reply = ending.apply(ending.so_far() if ending.is_reached else whole)

    assert reply.text.startswith(shown)
    assert whole.text.startswith(reply.text)
    assert not any(stop in reply.text for stop in stops if stop)
