import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.providers import health
from apps.providers.chat import thinking
from apps.providers.chat.chat_completions import ChatCompletions
from apps.providers.structured import ask_json
from apps.providers.types import ChatRequest, Message, ModelError, Stop, ToolsUnsupported
from tests.providers.factories import SEARCH, VERDICT, asking, both_ways, by_stream, streamed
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


def test_a_limit_that_does_not_fit_the_context_is_dropped_for_that_call(model, chat, run):
    refusal = (
        "'max_tokens' or 'max_completion_tokens' is too large: 4096. This model's maximum context "
        "length is 4096 tokens and your request has 20 input tokens."
    )
    model.say(Say(status=400, error=refusal))

    replies = [chat.complete(asking(), run).stop for _ in range(2)]

    assert replies == [Stop.COMPLETE] * 2
    assert [asked.body.get("max_tokens") for asked in model.requests] == [4096, None, 4096]


def test_the_limit_is_kept_under_its_newer_name(model, chat, run):
    refusal = (
        "Unsupported parameter: 'max_tokens' is not supported with this model. "
        "Use 'max_completion_tokens' instead."
    )
    model.say(Say(status=400, error=refusal))

    for _ in range(2):
        chat.complete(asking(max_tokens=70), run)

    assert [asked.body.get("max_completion_tokens") for asked in model.requests] == [None, 70, 70]
    assert "max_tokens" not in model.requests[2].body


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


@pytest.mark.parametrize(
    ("text", "usage"),
    [
        ('{"ver', {"prompt_tokens": 90, "completion_tokens": 2, "total_tokens": 140}),
        ('{"ver', {"completion_tokens": 50, "completion_tokens_details": {"reasoning_tokens": 48}}),
        ("", {"prompt_tokens": 90, "completion_tokens": 50}),
        ("Okay, so the user asks", {"prompt_tokens": 90, "completion_tokens": 50}),
    ],
    ids=["gemini", "reasoning_tokens", "nothing written", "no opening tag"],
)
def test_a_model_that_thinks_unseen_is_given_room(model, chat, run, settings, text, usage):
    model.say(Say(text, stop="cut_off", usage=usage), Say('{"verdict": "no"}', usage=(90, 200)))

    assert ask_json(chat, asking(json_schema=VERDICT, max_tokens=50), run) == {"verdict": "no"}
    assert [asked.max_tokens for asked in model.requests] == [50, 50 + settings.THINKING_TOKENS]
    assert (run.usage.output_tokens, run.usage.model_calls) == (250, 2)


@both_ways
def test_thinking_with_only_a_closing_tag_is_not_in_the_reply(model, chat, run, ask):
    model.say("Tides, I suppose.\n</think>\n\nThe moon.")

    assert ask(chat, asking(), run).text == "The moon."


@pytest.mark.parametrize(
    "earlier", [[], ["Tides.</think>Yes."]], ids=["by its opening", "by an earlier reply"]
)
def test_such_thinking_is_not_streamed_once_it_is_recognised(model, chat, run, earlier):
    opening = "Tides," if earlier else "Okay,"
    model.say(*earlier, f"{opening} I suppose.\n</think>\n\nThe moon.")
    for _ in earlier:
        chat.complete(asking(), run)

    assert streamed(chat, asking(), run)[0] == ["The", " moon."]


def test_thinking_that_was_recognised_late_is_neither_answered_nor_cached(api, model):
    model.say("Tides, I suppose.\n</think>\n\nThe moon.")

    first, second = (api.post("/api/v1/ask", {"question": "Why tides?"}).json() for _ in range(2))

    assert first["answer"] == second["answer"] == "The moon."
    assert second["metadata"]["cache_hit"]


def test_a_model_that_only_sounds_like_thinking_is_held_back_once(model, chat, run):
    model.default = "Okay, the moon."

    pieces = [streamed(chat, asking(), run)[0] for _ in range(2)]

    assert pieces == [["Okay, the moon."], ["Okay,", " the", " moon."]]


@pytest.mark.parametrize(
    ("question", "answer"),
    [("What is </think>?", "The tag </think> ends it."), ("Which tag?", "It is `</think>` there.")],
)
def test_an_answer_about_the_tag_is_left_whole(model, chat, run, question, answer):
    model.say(answer)

    pieces, reply = streamed(chat, ChatRequest("", [Message("user", question)]), run)

    assert "".join(pieces) == reply.text == answer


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
    pieces = dialect.gather(events, asking())
    next(pieces)

    with pytest.raises(StopIteration) as finished:
        next(pieces)

    reply = dialect.read(finished.value.value, asking())
    assert [call.arguments for call in reply.message.tool_calls] == [{"q": "a"}, {"q": "b"}]
    assert reply.stop is Stop.TOOL_USE


def test_health_tells_of_the_last_call(db, model, chat, run):
    model.say(Say(status=401))
    with pytest.raises(ModelError):
        chat.complete(asking(), run)
    assert "DEPTHAWARE_COMPATIBLE_KEY" in health.model_problem()

    chat.complete(asking(), run)

    assert health.model_problem() is None
