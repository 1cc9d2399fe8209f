"""What a change to the vault does to answers about all of it, to past turns, and to a `version`."""

import json

import pytest

from tests.chat.support import DEPOSIT, GENERAL, ask, tier
from tests.vault.factories import indexed_document, replace_text

CHECK = f"Check my documents: {DEPOSIT}"
BREAD = ("Sourdough", "Feed the starter daily, and bake the loaf in a hot oven.")


def add(user, lease):
    indexed_document(user, *BREAD)


def edit(user, lease):
    replace_text(lease, "The deposit is now 950 euros.")


def put(api, version, question=DEPOSIT, sources=()):
    entry = {"question": question, "answer": "800 euros.", "version": version}
    return api.post("/api/v1/cache/entries", {**entry, "source_document_ids": sources})


def version(api, question=DEPOSIT):
    return api.post("/api/v1/cache/lookup", {"question": question}).json()["version"]


@pytest.mark.parametrize("has_model", [True, False])
@pytest.mark.parametrize(
    "question", ["Summarise my documents", "Check all my documents for a deposit"]
)
def test_an_answer_on_the_whole_vault_falls_with_any_change(
    api, user, lease, request, has_model, question
):
    if has_model:
        request.getfixturevalue("assistant")
    ask(api, question)
    ask(api, CHECK)
    assert tier(ask(api, question)) == "exact"

    add(user, lease)

    assert tier(ask(api, question)) == "computed"
    assert tier(ask(api, CHECK)) == "exact"


@pytest.mark.parametrize(
    ("question", "reply"),
    [(CHECK, None), (CHECK, "I cite nothing."), ("What documents do I have?", None)],
)
def test_deletion_erases_the_words_that_we_appended(api, lease, request, worker, question, reply):
    if reply:
        request.getfixturevalue("model").handler = lambda _: reply
    worker.drain()
    answer = ask(api, question)["answer"]
    assert "800 euros" in answer or "Mill Lane lease" in answer

    api.delete(f"/api/v1/documents/{lease.pk}")

    exported = json.dumps(api.get("/api/v1/me/export").json())
    assert "800 euros" not in exported
    assert "Mill Lane lease" not in exported


def test_an_entry_is_refused_if_its_source_changed_since_the_lookup(api, user, lease):
    before = version(api)
    edit(user, lease)

    refused = put(api, before, sources=[lease.pk]).json()
    assert refused == {"stored": False, "reason": "source_changed"}
    assert put(api, version(api), sources=[lease.pk]).json() == {"stored": True}


def test_an_entry_is_refused_if_its_source_was_deleted_since(api, lease):
    before = version(api)
    api.delete(f"/api/v1/documents/{lease.pk}")

    assert put(api, before, sources=[lease.pk]).json()["reason"] == "source_changed"


def test_only_a_new_document_on_the_topic_refuses_an_entry(api, user, lease):
    before = version(api)
    add(user, lease)
    assert put(api, before, sources=[lease.pk]).json()["stored"]
    assert not put(api, before, "Summarise my documents").json()["stored"]

    indexed_document(user, "Addendum", "The security deposit for the Mill Lane flat rises to 950.")
    assert not put(api, before, sources=[lease.pk]).json()["stored"]


def test_an_entry_is_refused_if_the_profile_changed_since(api):
    before = version(api, GENERAL)
    api.patch("/api/v1/me", {"profile_summary": "I am six."})

    assert put(api, before, GENERAL).json()["reason"] == "context_changed"


def test_a_made_up_or_foreign_version_is_named_as_the_fault(api, other_api):
    for wrong in ("7", version(other_api)):
        response = put(api, wrong)
        assert (response.status_code, response.json()["error"]["field"]) == (400, "version")
