import threading

import pytest
from django.db import connection, transaction

from apps.providers.run import Cancelled
from apps.providers.types import ModelError, ModelTimeout
from tests.providers.factories import asking, at_once, both_ways, by_stream
from tests.support.model_server import ModelServer, Say


@pytest.mark.parametrize(
    ("status", "code", "attempts"),
    [
        (400, "model_rejected", 1),
        (401, "model_unauthorized", 1),
        (404, "model_not_found", 1),
        (429, "model_rate_limited", 3),
        (500, "model_error", 3),
    ],
)
def test_only_passing_failures_are_retried(model, chat, run, settings, status, code, attempts):
    settings.MODEL_RETRIES = 2
    model.default = Say(status=status, retry_after=0)

    with pytest.raises(ModelError) as raised:
        by_stream(chat, asking(), run)

    assert (raised.value.code, len(model.requests)) == (code, attempts)
    assert raised.value.is_permanent == (attempts == 1)
    assert (run.trace[0]["outcome"], run.usage.model_calls) == (code, 0)


def test_a_retry_that_succeeds_is_one_call(model, chat, run, settings):
    settings.MODEL_RETRIES = 1
    model.say(Say(status=529, retry_after=0), "Second time.")

    assert by_stream(chat, asking(), run).text == "Second time."
    assert (run.usage.model_calls, run.trace[0]["retries"]) == (1, 1)


def test_a_wait_past_the_deadline_is_passed_to_the_caller(model, chat, run, settings):
    settings.MODEL_RETRIES = 2
    model.say(Say(status=429, retry_after=600))

    with pytest.raises(ModelError) as raised:
        chat.complete(asking(), run)

    assert raised.value.retry_after == 600


@pytest.mark.parametrize("fault", ["drop_after", "end_after"])
def test_a_stream_that_breaks_off_fails_and_is_not_repeated(model, chat, run, settings, fault):
    settings.MODEL_RETRIES = 2
    model.say(Say("one two three", **{fault: 2}))

    with pytest.raises(ModelError):
        by_stream(chat, asking(), run)

    assert len(model.requests) == 1
    assert run.usage.output_tokens == 2


@pytest.mark.parametrize(
    ("ask", "reply"),
    [
        (at_once, Say(hang=True)),
        (by_stream, Say("one two", hang_after=1)),
        (by_stream, Say("word " * 5000, piece_delay=0.01)),
    ],
    ids=["silent", "stalls", "trickles"],
)
def test_the_deadline_covers_the_whole_call(model, chat, run, ask, reply):
    model.say("Warm.", reply)
    ask(chat, asking(), run)

    with pytest.raises(ModelTimeout, match=r"0\.25 seconds"):
        ask(chat, asking(deadline_seconds=0.25), run)

    assert model.requests[1].disconnected.wait(5)


@both_ways
@pytest.mark.parametrize("earlier_calls", [0, 1])
def test_cancelling_drops_a_call_that_is_blocked(model, chat, run, ask, earlier_calls):
    for _ in range(earlier_calls):
        chat.complete(asking(), run)
    model.handler = lambda asked: threading.Timer(0.03, run.cancel).start() or Say(hang=True)

    with pytest.raises(Cancelled):
        ask(chat, asking(deadline_seconds=3600), run)

    assert model.requests[-1].disconnected.wait(5)
    assert run.trace[-1]["outcome"] == "cancelled"


def test_a_cancelled_run_makes_no_call(model, chat, run):
    run.cancel()

    with pytest.raises(Cancelled):
        chat.complete(asking(), run)

    assert model.requests == []


def test_closing_the_stream_hangs_up_and_spares_the_next_call(model, chat, run):
    model.say(Say("one two", hang_after=1), "Next.")
    stream = chat.stream(asking(), run)

    assert next(stream) == "one"
    stream.close()

    assert model.requests[0].disconnected.wait(5)
    assert chat.complete(asking(), run).text == "Next."


@both_ways
@pytest.mark.parametrize("body", ["<html>A proxy's page</html>", {"unrelated": 1}, [1]], ids=str)
def test_a_reply_of_the_wrong_shape_is_a_model_error(model, chat, run, ask, body):
    model.say(Say(body=body))

    with pytest.raises(ModelError) as raised:
        ask(chat, asking(), run)

    assert raised.value.code in {"model_unreadable", "model_interrupted"}


@pytest.mark.parametrize("status", [400, 401])
def test_errors_never_show_the_key(model, adapter, run, settings, status):
    model.say(Say(status=status, error=f"Bad key {settings.OPENAI_API_KEY}"))

    with pytest.raises(ModelError, match=r"OPENAI_API_KEY|Bad key") as raised:
        adapter("openai").complete(asking(), run)

    assert settings.OPENAI_API_KEY not in raised.value.message


def test_a_stopped_server_names_the_setting(adapter, run, settings):
    with ModelServer() as stopped:
        settings.COMPATIBLE_URL = stopped.url

    with pytest.raises(ModelError, match="DEPTHAWARE_COMPATIBLE_URL"):
        adapter("compatible").complete(asking(), run)


def test_no_database_connection_is_held_through_a_call(db, adapter, run):
    chat = adapter("compatible")
    connection.ensure_connection()

    chat.complete(asking(), run)

    assert connection.connection is None
    with transaction.atomic(), pytest.raises(RuntimeError, match="transaction"):
        chat.complete(asking(), run)
