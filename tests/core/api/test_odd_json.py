import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from hypothesis import given
from hypothesis import strategies as st

from apps.core.errors import Invalid
from apps.core.nesting import DEEPEST, load_json
from tests.accounts.factories import UserFactory
from tests.conftest import client_for
from tests.gateway.support import URL, body
from tests.support.odd_json import SURROGATE, nested


@pytest.fixture
def admin(db):
    return UserFactory(is_staff=True, is_superuser=True)


def post(client, path, data):
    return client.generic("POST", path, json.dumps(data), "application/json")


@given(st.lists(st.booleans(), min_size=DEEPEST - 2, max_size=DEEPEST + 2))
def test_the_limit_counts_objects_and_lists_but_not_brackets_in_text(levels):
    value = "[{" * DEEPEST
    for is_list in levels:
        value = [1, value] if is_list else {"a": value}

    if len(levels) <= DEEPEST:
        assert load_json(json.dumps(value), subject="It") == value
    else:
        with pytest.raises(Invalid, match=f"limit is {DEEPEST} levels"):
            load_json(json.dumps(value), subject="It")


@pytest.mark.parametrize("depth", [DEEPEST + 1, 5000])
def test_json_inside_a_string_or_a_file_has_the_same_limit(admin, depth):
    api, deep = client_for(admin), "[" * depth + "]" * depth
    call = {"id": "a", "function": {"name": "find", "arguments": deep}}
    messages = [
        {"role": "user", "content": "Why?"},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "a", "content": "7"},
    ]
    file = SimpleUploadedFile("faq.json", deep.encode())

    replies = [
        api.post(URL, body(messages=messages)),
        api.post("/api/v1/admin/seed-cache", {"file": file}, format="multipart"),
    ]

    assert [(it.status_code, it.json()["error"]["code"]) for it in replies] == [
        (400, "too_deep")
    ] * 2


@pytest.mark.parametrize("mode", ["quick", "council"])
def test_a_schema_is_served_up_to_the_limit(api, model, mode):
    def ask(depth):
        schema = nested(depth - 3, lambda inner: {"type": "array", "items": inner})
        wanted = {"type": "json_schema", "json_schema": {"schema": schema}}
        return post(api, URL, body("Why is the sky blue?", model=mode, response_format=wanted))

    model.handler = lambda _: "{}"

    assert ask(DEEPEST).status_code == 200
    assert ask(DEEPEST + 1).json()["error"]["code"] == "too_deep"


@pytest.mark.parametrize(
    ("path", "data"),
    [
        ("awareness", {"question": "Why?", "mode": SURROGATE}),
        ("search", {"query": "rent", "method": SURROGATE}),
        ("admin/seed-cache", {SURROGATE: 1}),
    ],
)
def test_an_error_spells_out_a_lone_surrogate(admin, path, data):
    response = post(client_for(admin), f"/api/v1/{path}", data)

    assert response.status_code == 400
    assert "a\\ud800" in response.json()["error"]["message"]


def test_a_lone_surrogate_that_no_field_catches_is_still_bad_input(admin):
    browser = Client(raise_request_exception=False)
    browser.force_login(admin)

    page = browser.get("/admin/accounts/user/?q=%2B2AA-", CONTENT_TYPE="text/plain; charset=utf-7")

    assert (page.status_code, "lone surrogate" in page.text) == (400, True)
