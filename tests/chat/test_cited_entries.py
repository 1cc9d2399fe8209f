"""From a library's answer to an entry that cites it, through the whole pipeline."""

import pytest

from apps.encyclopedia import selectors, services
from apps.vault.services import delete_document
from apps.vault.tasks import erase_deleted_library_text
from tests.accounts.factories import UserFactory
from tests.answercache.citing.factories import (
    ANSWER,
    CONTRADICTING,
    HARMLESS,
    QUESTION,
    RETURNS,
    citing_entry,
    policy,
)
from tests.answercache.citing.test_serving import ask
from tests.answercache.faq.factories import saved_entry
from tests.conftest import client_for
from tests.encyclopedia.factories import act
from tests.vault.factories import replace_text

RELATED = "Which warehouse do returned items go to?"


def answer_to(client, question=QUESTION, **fields):
    return ask(client, question, **fields).json()


@pytest.mark.parametrize("mode", ["quick", "thoughtful", "contemplate"])
def test_a_well_supported_answer_becomes_canonical_for_the_librarys_readers(
    user, api, other_api, model, worker, mode
):
    colleague = UserFactory()
    document = policy(readers=[user, colleague])
    model.default = ANSWER
    answer = answer_to(api, mode=mode)
    worker.drain()
    draft_id = api.get(f"/api/v1/answers/{answer['id']}").json()["metadata"]["draft_id"]
    assert api.post(f"/api/v1/encyclopedia/{draft_id}/share").status_code == 200
    act(services.approve, draft_id)

    served = answer_to(client_for(colleague))
    assert (served["metadata"]["tier"], served["answer"]) == ("canonical", ANSWER)
    assert served["citations"] == answer["citations"]
    model.requests.clear()
    assert answer_to(other_api)["metadata"]["tier"] == "computed"
    assert not any("30 days" in asked.text for asked in model.requests)

    replace_text(document, CONTRADICTING)
    worker.drain()
    assert answer_to(client_for(colleague))["metadata"]["tier"] == "computed"


@pytest.mark.parametrize(("text", "queued"), [(ANSWER, 3), (ANSWER.replace("30", "60"), 0)])
def test_three_askers_bring_a_supported_draft_before_staff(db, model, worker, text, queued):
    policy()
    model.default = text
    for _ in range(3):
        assert not selectors.review_queue()
        answer_to(client_for(UserFactory()))
        worker.drain()
    assert selectors.review_queue().count() == queued


@pytest.mark.parametrize(("text", "drafts"), [(ANSWER, 1), ("Kettles have a year [1].", 0)])
def test_an_faq_entry_near_it_stops_only_an_answer_that_leans_on_it(
    api, model, worker, text, drafts
):
    policy()
    saved_entry(RELATED, "Kettles have a year.")
    worker.drain()
    model.default = text
    assert answer_to(api)["metadata"]["grounded_on"]
    worker.drain()
    listed = api.get("/api/v1/encyclopedia").json()["results"]
    assert [draft["is_private"] for draft in listed] == [False] * drafts


def test_while_an_entry_is_withheld_the_library_answers_and_the_model_is_not_shown_it(
    api, model, worker
):
    document = policy()
    citing_entry(document, answer="You have a month.")
    model.default = "A model's answer [1]."
    assert answer_to(api, RELATED)["metadata"]["grounded_on"]
    replace_text(document, HARMLESS)
    for question in (RELATED, QUESTION):
        facts = answer_to(api, question)["metadata"]
        assert (facts["tier"], facts["grounded_on"]) == ("computed", [])

    model.default = {"verdict": "holds"}
    worker.drain()
    model.default = "A model's answer [1]."
    assert answer_to(api)["answer"] == "You have a month."
    facts = answer_to(api, RELATED)["metadata"]
    assert (facts["tier"], len(facts["grounded_on"])) == ("computed", 1)


def test_a_deleted_passage_leaves_the_conversations_that_an_entry_took_it_to(api):
    document = policy()
    citing_entry(document)
    answer = answer_to(api)
    assert answer["citations"][0]["excerpt"] == RETURNS
    delete_document(user_id=document.user_id, document_id=document.pk)
    erase_deleted_library_text()
    kept = api.get(f"/api/v1/conversations/{answer['conversation_id']}").content.decode()
    assert "warehouse" not in kept
