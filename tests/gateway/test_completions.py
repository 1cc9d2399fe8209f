import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.answercache.models import AnswerCache
from apps.chat.models import LookupLog, Turn
from apps.gateway.completions.footer import footer, without_footer
from tests.chat.support import DEPOSIT, GENERAL, LEASE
from tests.conftest import client_for
from tests.gateway.support import URL, body, say
from tests.support.model_server import Say
from tests.vault.factories import replace_text


def test_the_system_prompt_and_the_format_are_part_of_the_key(api, assistant):
    french = say(api, "Explain escrow", system="Answer in French only.")
    others = [
        say(api, "Explain escrow", system="Answer in German only."),
        say(api, "Explain escrow"),
        say(api, "Explain escrow", response_format={"type": "json_object"}),
    ]

    assert len({french, *others}) == 4
    assert "Answer in French only." in assistant.requests[0].system
    assert say(api, "Explain escrow", system="Answer in French only.") == french


def test_list_content_and_unknown_fields_make_no_difference(api, assistant):
    parts = [{"type": "text", "text": GENERAL}]

    assert say(api, GENERAL) == say(api, parts, temperature=0.2, n=1, tools=[], chat_id="7")


def test_a_json_answer_has_no_words_of_ours(api, assistant, lease):
    assistant.say('{"deposit": null}')
    schema = {"type": "object", "properties": {"deposit": {"type": "null"}}}
    wanted = {"type": "json_schema", "json_schema": {"name": "deposit", "schema": schema}}

    assert say(api, DEPOSIT, response_format=wanted) == '{"deposit": null}'
    assert "deposit" in assistant.requests[0].json_schema["properties"]


def test_a_cut_off_reply_has_its_finish_reason(api, model):
    model.say(Say("The sky", stop="cut_off", usage=(7, 2)))
    completion = api.post(URL, body(GENERAL, max_tokens=2)).json()

    assert completion["choices"][0]["finish_reason"] == "length"
    assert completion["usage"] == {"prompt_tokens": 7, "completion_tokens": 2, "total_tokens": 9}


@pytest.mark.parametrize("chore", [{"model": "utility"}, {}])
def test_a_hidden_request_touches_nothing_and_the_offer_survives(api, assistant, lease, chore):
    offer = say(api, DEPOSIT)
    stores = (AnswerCache, LookupLog, Turn)
    before = [store.objects.count() for store in stores]
    opening = "" if chore else "### Task:\n"
    say(api, f"{opening}Check my documents and give a title for: {DEPOSIT}", **chore)

    assert [store.objects.count() for store in stores] == before
    assert "Mill Lane lease" not in assistant.requests[-1].text
    cited = say(api, DEPOSIT, offer, "yes")
    assert "800" in cited
    assert "- [1] Mill Lane lease" in cited


def test_an_edited_or_regenerated_history_is_followed(api, assistant, lease):
    offer = say(api, DEPOSIT)

    assert "800" not in say(api, DEPOSIT, offer, "no")
    assert "800" in say(api, DEPOSIT, offer, "yes")
    assert say(api, DEPOSIT, offer, "yes") == say(api, DEPOSIT)
    assert "800" not in say(api, GENERAL, "Because of scattering.", "yes")


def test_an_offer_in_another_users_transcript_is_only_text(api, other_api, assistant, lease):
    assert "800" not in say(other_api, DEPOSIT, say(api, DEPOSIT), "yes")


def test_an_outdated_answer_in_the_transcript_stays_out_of_the_prompt(api, assistant, lease):
    cited = say(api, DEPOSIT, model="contemplate")
    replace_text(lease, LEASE.replace("800", "950"))
    say(api, DEPOSIT, cited, "Say that again")

    assert "800" not in assistant.requests[-1].text


def test_a_service_names_its_user_in_any_of_three_places(user, assistant):
    service = client_for(user, is_service=True)

    def answer(fields=None, **headers):
        response = service.post(URL, body(GENERAL, **(fields or {})), **headers)
        return response.json()["choices"][0]["message"]["content"]

    first = answer(HTTP_X_ON_BEHALF_OF="7")
    assert answer(HTTP_X_OPENWEBUI_USER_ID="7") == answer({"user": "7"}) == first
    assert answer({"user": "8"}) != first
    assert service.post(URL, body(GENERAL)).json()["error"]["code"] == "identity_required"
    assert service.get("/v1/models").status_code == 200


def test_a_personal_key_stays_itself_whatever_the_body_says(api, other_api, assistant):
    theirs = say(other_api, GENERAL)

    assert say(api, GENERAL, user="bob") == say(api, GENERAL) != theirs


@pytest.mark.parametrize(
    ("fields", "status", "param"),
    [
        ({"model": "gpt"}, 404, "model"),
        ({"model": None}, 400, "model"),
        ({"n": 2}, 400, "n"),
        ({"tools": [{"type": "function"}]}, 400, "tools"),
        ({"stream": "yes"}, 400, "stream"),
        ({"max_tokens": 0}, 400, "max_tokens"),
        ({"response_format": {"type": "xml"}}, 400, "response_format"),
        ({"response_format": {"type": "json_object"}}, 400, "response_format"),
        ({"messages": []}, 400, "messages"),
        ({"messages": [{"role": "tool", "content": "1"}]}, 400, "messages"),
        ({"messages": [{"role": "user", "content": [{"type": "image_url"}]}]}, 400, "messages"),
        ({"messages": [{"role": "user", "content": "x" * 32_001}]}, 400, "question"),
    ],
)
def test_what_cannot_be_honoured_is_refused_in_openais_shape(api, fields, status, param):
    response = api.post(URL, {**body(GENERAL), **fields})

    assert response.status_code == status
    assert response.json()["error"]["param"] == param
    assert response.json()["error"]["type"] == "invalid_request_error"


@given(st.text(), st.lists(st.text(min_size=1)), st.none() | st.text())
def test_a_footer_comes_off_as_it_went_on(text, titles, prompt):
    citations = [{"number": n, "title": title, "page": n} for n, title in enumerate(titles)]
    added = footer({"citations": citations, "offer": prompt and {"prompt": prompt}})

    assert without_footer(text + added) == text


def test_a_title_cannot_become_an_image():
    citation = {"number": 1, "title": "![x](//host/x.png) <img>", "page": None}

    assert footer({"citations": [citation], "offer": None}).endswith(
        r"!\[x\](//host/x.png) \<img\>"
    )
