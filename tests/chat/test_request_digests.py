"""Stored replays and cache entries are found by these, so an upgrade must not move them."""

from dataclasses import replace

import pytest

from apps.accounts.models import User
from apps.chat.client_tools import ClientTools
from apps.chat.request import AskRequest
from apps.core.versions import Versions
from apps.providers.types import Image, Message, Tool

REQUEST = AskRequest(
    User(pk=7),
    "Why?",
    transcript=[Message("user", "It's"), Message("assistant", "b")],
    instructions="Be brief.",
    max_tokens=9,
)
KEYED = [
    {"stop": ("END",)},
    {"attachment": "A page."},
    {"tools": ClientTools([Tool("find", "", {})])},
]
IMAGES = (Image("https://example.com/a.png"),)


def test_they_are_what_the_release_stored():
    assert REQUEST.digest().startswith("e4bc806d20c21ddaa60834cd47cec86a")
    assert REQUEST.fingerprint(Versions()).startswith("835eb8848b9a064639d26136cc56cbf4")


@pytest.mark.parametrize("fields", KEYED)
def test_what_shapes_an_answer_is_in_its_key(fields):
    assert replace(REQUEST, **fields).fingerprint(Versions()) != REQUEST.fingerprint(Versions())


def test_every_field_tells_a_retry_from_another_request():
    pictured = [Message("user", "It's", images=IMAGES), REQUEST.transcript[1]]
    changes = [{}, *KEYED, {"images": IMAGES}, {"transcript": pictured}]

    assert len({replace(REQUEST, **fields).digest() for fields in changes}) == len(changes)
