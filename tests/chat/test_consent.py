import pytest

from tests.chat.support import DEPOSIT, GENERAL, LEASE, accept, ask, reply, searched, tier
from tests.vault.factories import indexed_document, pending_document


@pytest.mark.parametrize("has_model", [True, False])
def test_offer_accept_and_repeat(api, other_api, lease, request, has_model):
    if has_model:
        request.getfixturevalue("assistant")
    offered = ask(api, DEPOSIT)
    assert "800" not in offered["answer"]
    assert "Mill Lane lease" in offered["offer"]["prompt"]

    cited = accept(api, offered)
    assert "800" in cited["answer"]
    assert cited["metadata"]["knowledge_source"] == "vault"
    assert cited["metadata"]["quoted"] is not has_model
    assert [citation["document_id"] for citation in cited["citations"]] == [str(lease.id)]

    again = ask(api, DEPOSIT)
    assert (tier(again), again["offer"], searched(again)) == ("exact", None, False)
    assert (again["answer"], again["citations"]) == (cited["answer"], cited["citations"])

    stranger = ask(other_api, DEPOSIT)
    assert (stranger["offer"], "800" in stranger["answer"]) == (None, False)


def test_no_text_of_a_document_reaches_a_model_before_consent(api, assistant, lease):
    ask(api, DEPOSIT)
    ask(api, DEPOSIT, mode="quick", cache="off")

    assert "Mill Lane lease" in assistant.requests[0].system
    assert not any("800" in asked.text for asked in assistant.requests)


def test_a_cache_hit_still_makes_the_offer(api, assistant, lease):
    ask(api, DEPOSIT)
    again = ask(api, DEPOSIT)

    assert tier(again) == "exact"
    assert "800" in accept(api, again)["answer"]


def test_accepting_twice_gives_one_answer(api, assistant, lease):
    offered = ask(api, DEPOSIT)
    first, calls = accept(api, offered), len(assistant.requests)

    assert accept(api, offered) == first
    assert len(assistant.requests) == calls


def test_a_plain_yes_accepts(api, lease):
    assert "800" in reply(api, ask(api, DEPOSIT), "Yes please")["answer"]


def test_a_no_is_remembered_but_does_not_block_a_request(api, lease):
    assert not searched(reply(api, ask(api, DEPOSIT), "No, this is fine"))

    assert ask(api, DEPOSIT)["offer"] is None
    assert "800" in ask(api, f"Check my documents: {DEPOSIT}")["answer"]


def test_declining_by_route_is_safe_to_repeat(api, lease):
    url = f"/api/v1/offers/{ask(api, DEPOSIT)['offer']['id']}/decline"

    assert [api.post(url).json()["status"] for _ in range(2)] == ["declined", "declined"]
    assert ask(api, DEPOSIT)["offer"] is None


def test_moving_on_is_a_no_for_that_turn_only(api, assistant, lease):
    moved_on = reply(api, ask(api, DEPOSIT), GENERAL)

    assert not searched(reply(api, moved_on, "yes"))
    assert reply(api, moved_on, DEPOSIT)["offer"]


def test_quick_says_that_it_does_not_read(api, assistant, lease):
    answer = ask(api, f"Check my documents: {DEPOSIT}", mode="quick")

    assert "does not read" in answer["answer"]
    assert (answer["offer"], searched(answer), assistant.requests) == (None, False, [])


def test_the_same_question_limited_to_another_document_misses(api, user, lease):
    other = indexed_document(user, "Mill Lane lease", "The security deposit is 1,100 euros.")

    assert "800" in ask(api, DEPOSIT, document_ids=[lease.id])["answer"]
    limited = ask(api, DEPOSIT, document_ids=[other.id])
    assert "800" not in limited["answer"]
    assert tier(limited) == "computed"


def test_the_inventory_lists_documents_with_no_search(api, assistant, lease):
    answer = ask(api, "What documents do I have on the deposit?")

    assert "Mill Lane lease" in answer["answer"]
    assert (searched(answer), assistant.requests) == (False, [])


def test_an_answer_says_when_a_document_is_still_being_indexed(api, user, assistant, worker):
    pending_document(user, "Notes", "Bring the blue folder.")
    assert "still being indexed" in ask(api, GENERAL)["answer"]

    worker.drain()
    again = ask(api, GENERAL)
    assert (tier(again), "indexed" in again["answer"]) == ("exact", False)


def test_a_marker_for_no_source_is_removed(api, assistant, lease):
    offered = ask(api, DEPOSIT)
    assistant.handler = lambda asked: "No." if asked.tools else "It is 800 [1], paid late [9]."

    assert accept(api, offered)["answer"] == "It is 800 [1], paid late."


def test_an_uncited_answer_is_marked_and_not_promoted(api, assistant, lease):
    assistant.handler = lambda asked: "It is a fair sum."
    answer = ask(api, DEPOSIT, mode="contemplate")

    assert answer["metadata"]["uncited"]
    assert answer["metadata"]["needs_review"]
    assert "800" in answer["answer"]
    assert answer["metadata"]["draft_id"] is None


def test_an_uncited_answer_keeps_its_mark_in_the_cache(api, assistant, lease):
    assistant.handler = lambda asked: "It is a fair sum."
    first = accept(api, ask(api, DEPOSIT))
    again = ask(api, DEPOSIT)

    assert (tier(again), again["offer"]) == ("exact", None)
    assert (again["answer"], again["citations"]) == (first["answer"], first["citations"])
    assert again["metadata"]["uncited"]
    assert again["metadata"]["needs_review"]


def test_an_ok_after_the_decline_button_reads_nothing(api, assistant, lease):
    offered = ask(api, DEPOSIT)
    api.post(f"/api/v1/offers/{offered['offer']['id']}/decline")

    assert not searched(reply(api, offered, "OK"))


def test_a_question_kept_from_the_cache_stays_so_when_its_offer_is_accepted(api, assistant, lease):
    assert "800" in accept(api, ask(api, DEPOSIT, cache="off"))["answer"]

    assert tier(ask(api, DEPOSIT)) == "computed"


@pytest.mark.parametrize(
    ("question", "needs_agent"),
    [(DEPOSIT, False), (f"{DEPOSIT} Would that pay for repainting a kitchen?", True)],
)
def test_an_accepted_offer_skips_the_agent_if_one_passage_covers_the_question(
    api, assistant, lease, question, needs_agent
):
    assert "800" in accept(api, ask(api, question))["answer"]
    assert any(asked.tools for asked in assistant.requests) is needs_agent


def test_a_request_to_search_always_gets_the_agent(api, assistant, lease):
    ask(api, DEPOSIT, document_ids=[str(lease.id)])

    assert any(asked.tools for asked in assistant.requests)


def test_consent_covers_only_what_the_offer_listed(api, user, assistant, lease):
    offered = ask(api, DEPOSIT)
    indexed_document(user, "Addendum", "The security deposit for the flat on Mill Lane is 950.")
    assistant.requests.clear()

    assert [cited["title"] for cited in accept(api, offered)["citations"]] == ["Mill Lane lease"]
    assert not any("950" in asked.text for asked in assistant.requests)


def test_a_declined_document_is_neither_listed_nor_read_under_another_offer(api, user, assistant):
    rent = "The rent for the flat on Mill Lane is 640 euros, and its deposit is 1280 euros."
    indexed_document(user, "Rent book", rent)
    declined = ask(api, "How much is the rent for the flat on Mill Lane?")
    api.post(f"/api/v1/offers/{declined['offer']['id']}/decline")
    indexed_document(user, "Mill Lane lease", LEASE)
    offered = ask(api, DEPOSIT)
    assistant.requests.clear()
    accept(api, offered)

    assert [each["title"] for each in offered["offer"]["documents"]] == ["Mill Lane lease"]
    assert not any("1280" in asked.text for asked in assistant.requests)
