import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.providers import health
from apps.providers.chat import thinking
from apps.providers.chat.chat_completions import ChatCompletions
from apps.providers.structured import ask_json
from apps.providers.types import ModelError, Stop, ToolsUnsupported
from tests.providers.factories import SEARCH, VERDICT, asking, by_stream, streamed
from tests.support.model_server import Say


@pytest.fixture
def vendor():
    return "compatible"


def refusing(field):
    refusal = Say(status=400, error=f"Unrecognized request argument: {field}")
    return lambda asked: refusal if asked.body.get(field) else {"verdict": "yes"}


@pytest.mark.parametrize(("key", "sent"), [("", None), ("own-key", "Bearer own-key")])
def test_vendor_credentials_stay_away(model, adapter, run, settings, monkeypatch, key, sent):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "ANTHROPIC_API_KEY"):
        monkeypatch.setenv(name, "vendor-secret")
    settings.COMPATIBLE_KEY = key

    adapter("compatible").complete(asking(), run)

    headers = model.requests[0].headers
    assert headers.get("authorization") == sent
    assert "vendor-secret" not in str(headers)


@pytest.mark.parametrize("path", ["", "/", "/v1/", "/v1/chat/completions"])
def test_the_address_may_be_written_several_ways(model, adapter, run, settings, path):
    settings.COMPATIBLE_URL = model.url + path

    assert adapter("compatible").complete(asking(), run).text == model.default


@pytest.mark.parametrize("field", ["stream_options", "response_format", "stream"])
def test_what_a_server_lacks_is_left_out_from_then_on(model, chat, run, field):
    model.handler = refusing(field)

    replies = [by_stream(chat, asking(json_schema=VERDICT), run).text for _ in range(2)]

    assert replies == ['{"verdict": "yes"}'] * 2
    assert len(model.requests) == 3


def test_the_schema_is_in_the_prompt_for_a_server_that_cannot_enforce_it(model, chat, run):
    model.say(Say(status=422, error="Unprocessable"), {"verdict": "no"})

    assert ask_json(chat, asking(json_schema=VERDICT), run) == {"verdict": "no"}
    assert model.requests[1].json_schema is None
    assert '"enum": ["yes", "no"]' in model.requests[1].system


def test_a_limit_that_does_not_fit_the_context_is_dropped(model, chat, run):
    model.handler = refusing("max_tokens")

    assert chat.complete(asking(), run).stop is Stop.COMPLETE


@pytest.mark.parametrize(
    ("status", "error"),
    [(400, "gemma does not support tools"), (500, "tools param requires --jinja flag")],
)
def test_a_lack_of_tools_is_its_own_error(db, model, chat, run, status, error):
    model.say(Say(status=status, error=error))

    with pytest.raises(ToolsUnsupported):
        chat.complete(asking(tools=[SEARCH]), run)

    assert health.model_problem() is None


def test_a_model_that_thinks_aloud_is_given_room_and_not_shown(model, chat, run, settings):
    settings.MODEL_RETRIES = 1
    model.say(Say("<think> Let me", stop="cut_off"), "<think> Let me see. </think>\n\nThe tides.")

    pieces, reply = streamed(chat, asking(max_tokens=20), run)

    assert ("".join(pieces), reply.text) == ("The tides.", "The tides.")
    assert [asked.max_tokens for asked in model.requests] == [20, 20 + settings.THINKING_TOKENS]


@given(st.lists(st.sampled_from(["<think>", "</think>", "<", "th", " ", "\n", "a"])).map("".join))
def test_text_that_was_shown_is_never_taken_back(text):
    for end in range(len(text) + 1):
        assert thinking.visible(text).startswith(thinking.visible(text[:end], is_whole=False))


def test_calls_that_share_an_index_are_told_apart_by_id():
    calls = [
        {"index": 0, "id": q, "function": {"name": "search", "arguments": {"q": q}}} for q in "ab"
    ]
    events = [{"choices": [{"delta": {"tool_calls": calls}, "finish_reason": "stop"}]}]
    dialect = ChatCompletions()
    pieces = dialect.gather(events)
    next(pieces)

    with pytest.raises(StopIteration) as finished:
        next(pieces)

    reply = dialect.read(finished.value.value)
    assert [call.arguments for call in reply.message.tool_calls] == [{"q": "a"}, {"q": "b"}]
    assert reply.stop is Stop.TOOL_USE


def test_health_tells_of_the_last_call(db, model, chat, run):
    model.say(Say(status=401))
    with pytest.raises(ModelError):
        chat.complete(asking(), run)
    assert "DEPTHAWARE_COMPATIBLE_KEY" in health.model_problem()

    chat.complete(asking(), run)

    assert health.model_problem() is None
