"""The Responses API, through the openai SDK and in the request shapes of Vercel's AI SDK."""

import json
import re

import openai
import pydantic
import pytest
from openai.types.responses import ResponseStreamEvent

from apps.gateway.models import StoredResponse
from tests.answercache.factories import published
from tests.chat.support import DEPOSIT, GENERAL
from tests.gateway.support import say
from tests.support.model_script import Say, call_tool

URL = "/v1/responses"
FIND = {"type": "function", "name": "find", "parameters": {"type": "object"}, "strict": False}
EVENT = pydantic.TypeAdapter(ResponseStreamEvent)


def respond(api, given, **fields):
    response = api.post(URL, {"model": "thoughtful", "input": given, **fields})
    assert response.status_code == 200, response.content
    return response.json()


def text_of(response):
    return response["output"][0]["content"][0]["text"]


def user_says(text):
    return {"role": "user", "content": [{"type": "input_text", "text": text}]}


def result_of(call, output):
    return {"type": "function_call_output", "call_id": call["call_id"], "output": output}


def test_the_sdk_goes_through_an_offer_and_a_streamed_yes(sdk, assistant, lease):
    offered = sdk.responses.create(model="thoughtful", input=DEPOSIT)
    assert offered.output_text.endswith("Reply yes or no.")

    asked = {"model": "thoughtful", "input": "yes", "previous_response_id": offered.id}
    with sdk.responses.stream(**asked) as stream:
        pieces = [event.delta for event in stream if event.type == "response.output_text.delta"]
        final = stream.get_final_response()

    assert "".join(pieces) == final.output_text
    assert all(part in final.output_text for part in ("800", "- [1] Mill Lane lease"))
    assert (final.status, len(pieces) > 3, final.usage.total_tokens > 0) == (
        "completed",
        True,
        True,
    )


def test_the_sdk_sends_a_streamed_calls_items_back(sdk, model):
    model.say(Say("Looking.", [("find", {"name": "sky"})]), "Found it.")
    given = [user_says(GENERAL)]
    with sdk.responses.stream(model="quick", input=given, tools=[FIND]) as stream:
        output = stream.get_final_response().output
    given += [*output, result_of({"call_id": output[1].call_id}, "Blue.")]

    assert json.loads(output[1].arguments) == {"name": "sky"}
    assert sdk.responses.create(model="quick", input=given, tools=[FIND]).output_text == "Found it."
    assert model.requests[-1].messages[1:] == [("assistant", "Looking."), ("tool", "Blue.")]


def test_the_sdk_parses_a_schemas_answer(sdk, model):
    class Sky(pydantic.BaseModel):
        colour: str

    model.say({"colour": "blue"})
    parsed = sdk.responses.parse(model="quick", input=GENERAL, text_format=Sky)

    assert parsed.output_parsed == Sky(colour="blue")
    assert "colour" in model.requests[0].json_schema["properties"]


def test_the_sdk_raises_when_the_model_fails_in_mid_stream(sdk, model):
    model.say(Say("one two three", drop_after=2))

    with pytest.raises(openai.APIError):
        list(sdk.responses.create(model="quick", input=GENERAL, stream=True))


@pytest.mark.parametrize(
    ("reply", "last"),
    [
        (Say("Looking.", [("find", {}), ("find", {"a": 1})]), "response.completed"),
        (call_tool("find"), "response.completed"),
        (Say("The sky", stop="cut_off"), "response.incomplete"),
    ],
)
def test_each_event_has_the_sdks_shape_and_its_place(api, model, reply, last):
    model.say(reply)
    sent = api.post(URL, {"model": "quick", "input": GENERAL, "tools": [FIND], "stream": True})
    frames = re.findall(r"event: (.*)\ndata: (.*)", b"".join(sent.streaming_content).decode())
    events = [EVENT.validate_json(data) for _, data in frames]

    assert [event.type for event in events] == [name for name, _ in frames]
    assert [event.sequence_number for event in events] == list(range(len(events)))
    assert (events[0].type, events[-1].type) == ("response.created", last)
    for stage in ("added", "done"):
        items = [event for event in events if event.type == f"response.output_item.{stage}"]
        places = [(event.output_index, event.item.id) for event in items]
        assert places == list(enumerate(item.id for item in events[-1].response.output))


def test_both_routes_share_the_faq_the_cache_and_its_control(api, assistant):
    published("Is there a free trial?", "Yes.")
    first = say(api, GENERAL, system="Be brief.")
    asked = {"model": "thoughtful", "input": GENERAL, "instructions": "Be brief."}

    assert text_of(respond(api, "Is there a free trial?")) == "Yes."
    assert text_of(api.post(URL, asked).json()) == first
    assert text_of(api.post(URL, asked, headers={"Cache-Control": "no-store"}).json()) != first


def test_a_short_limit_makes_it_incomplete(api):
    published(GENERAL, "Air scatters blue light the most.")
    response = respond(api, GENERAL, max_output_tokens=4)

    assert (text_of(response), response["status"]) == ("Air scatters blu", "incomplete")
    assert response["incomplete_details"] == {"reason": "max_output_tokens"}


def test_the_vendors_cached_tokens_are_reported(api, model):
    cached = {"prompt_tokens_details": {"cached_tokens": 30}}
    model.say(Say("Blue.", usage={"prompt_tokens": 50, "completion_tokens": 2, **cached}))
    usage = respond(api, GENERAL)["usage"]

    assert (usage["total_tokens"], usage["input_tokens_details"]["cached_tokens"]) == (52, 30)


def test_an_image_reaches_the_model(api, assistant):
    image = {"type": "input_image", "image_url": "data:image/png;base64,AAAABBBB"}
    respond(api, [{"role": "user", "content": [image]}])

    assert assistant.requests[0].images == [image["image_url"]]


def test_vercel_names_earlier_items_by_reference(api, other_api, assistant, lease):
    (offer,) = respond(api, [user_says(DEPOSIT)])["output"]
    given = [user_says(DEPOSIT), {"type": "item_reference", "id": offer["id"]}, user_says("yes")]

    assert "800" in text_of(respond(api, given))
    assert other_api.post(URL, {"model": "quick", "input": given}).status_code == 404


def test_a_call_may_be_named_by_reference(api, model):
    model.say(call_tool("find"), "Found it.")
    (call,) = respond(api, GENERAL, tools=[FIND])["output"]
    given = [user_says(GENERAL), {"type": "item_reference", "id": call["id"]}, result_of(call, "7")]

    assert text_of(respond(api, given, tools=[FIND])) == "Found it."


def test_a_chain_keeps_every_result_and_no_other_branch(api, model):
    model.say(call_tool("find"), "A branch.", call_tool("find", more=True), "Done.")

    def after(response, result):
        given = [result_of(response["output"][0], result)]
        return respond(api, given, previous_response_id=response["id"], tools=[FIND])

    first = respond(api, GENERAL, tools=[FIND], instructions="Only once.")
    after(first, "aside")
    after(after(first, "one"), "two")

    assert model.requests[-1].tool_results == ["one", "two"]
    assert "Only once." not in model.requests[-1].system


def test_a_stored_response_is_its_users_and_goes_with_its_conversation(api, other_api, assistant):
    first = respond(api, GENERAL)
    later = {"model": "quick", "input": "Go on", "previous_response_id": first["id"]}

    assert other_api.post(URL, later).json()["error"]["code"] == "previous_response_not_found"
    (exported,) = api.get("/api/v1/me/export").json()["responses"]
    assert exported["input"] == [{"role": "user", "content": GENERAL}]
    api.delete(f"/api/v1/conversations/{first['depthaware']['conversation_id']}")
    assert api.post(URL, later).status_code == 404
    assert not StoredResponse.objects.exists()


def test_nothing_is_stored_for_a_client_that_keeps_its_history(api, assistant):
    history = [user_says("Hello"), {"role": "assistant", "content": "Hi."}, user_says(GENERAL)]
    responses = [respond(api, GENERAL, store=False), respond(api, history)]

    assert [response["store"] for response in responses] == [False, False]
    assert not StoredResponse.objects.exists()


def test_a_retry_gets_the_same_response(api, assistant):
    asked, headers = {"model": "quick", "input": GENERAL}, {"Idempotency-Key": "k"}
    first, again = (api.post(URL, asked, headers=headers).json() for _ in range(2))

    assert first["output"] == again["output"]


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        ({"input": None}, 400),
        ({"input": " "}, 400),
        ({"input": [{"type": "web_search_call"}]}, 400),
        ({"input": [{"role": "user", "content": [{"type": "input_file"}]}]}, 400),
        ({"input": [{"type": "item_reference", "id": 7}]}, 404),
        ({"previous_response_id": "resp_1"}, 404),
        ({"background": True}, 400),
        ({"tools": [{"type": "web_search"}]}, 400),
        ({"max_output_tokens": 0}, 400),
        ({"text": {"format": {"type": "json_object"}}}, 400),
    ],
)
def test_an_error_names_this_apis_own_field(api, fields, status):
    response = api.post(URL, {"model": "quick", "input": GENERAL, **fields})

    assert (response.status_code, response.json()["error"]["param"]) == (status, *fields)
