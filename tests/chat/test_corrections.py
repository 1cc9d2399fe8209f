"""What follows when a user calls an answer wrong, or wants a fresh one."""

import pytest

from apps.answercache.models import AnswerCache, Flag
from apps.chat.writing import notices
from apps.encyclopedia.models import Report
from tests.answercache.factories import published
from tests.chat.support import (
    DEPOSIT,
    GENERAL,
    accept,
    ask,
    complain,
    reply,
    searched,
    tier,
)
from tests.encyclopedia.factories import canonical
from tests.vault.factories import indexed_document

PRIVATE = "That's wrong, I tried it with my divorce papers."


@pytest.mark.parametrize("said", ["no, it's 950", "actually it's 950", "That's wrong. It is 950."])
def test_the_second_attempt_is_told_what_was_rejected_and_why(api, assistant, said):
    first = ask(api, GENERAL)
    reply(api, first, said)

    prompt = assistant.requests[-1]
    assert all(part in prompt.last for part in ("rejected", said, GENERAL))
    assert first["answer"] in prompt.text
    assert tier(ask(api, GENERAL)) == "computed"


def test_a_counter_claim_is_a_correction_even_after_an_offer(api, assistant, lease):
    offered = ask(api, DEPOSIT)
    reply(api, offered, "no, it's 950")

    assert api.get(f"/api/v1/answers/{offered['id']}").json()["verdict"] == "wrong"


def test_the_comment_from_the_form_reaches_the_next_attempt(api, assistant):
    first = ask(api, GENERAL)
    complain(api, first, comment="It ignores scattering.")
    reply(api, first, GENERAL, cache="refresh")

    assert all(part in assistant.requests[-1].text for part in ("rejected", "ignores scattering"))


def test_rejected_text_is_not_cached_when_the_model_writes_it_again(api, other_api, assistant):
    assistant.handler = lambda _: "It reflects the sea."
    complain(api, ask(api, GENERAL))

    assert [tier(ask(api, GENERAL)) for _ in range(2)] == ["computed", "computed"]
    assert [tier(ask(other_api, GENERAL)) for _ in range(2)] == ["computed", "exact"]


def test_rejected_text_goes_from_every_mode_and_wording(api, assistant, lease):
    assistant.handler = lambda _: "The deposit is 800 euros [1]."
    places = [
        (f"Check my documents: {DEPOSIT}", "thoughtful"),
        ("What deposit did I pay on Mill Lane?", "contemplate"),
    ]
    answers = [ask(api, question, mode=mode) for question, mode in places]
    assert answers[0]["answer"] != answers[1]["answer"]
    assert AnswerCache.objects.filter(is_valid=True).count() == 2

    complain(api, answers[0])

    assert {tier(ask(api, question, mode=mode)) for question, mode in places} == {"computed"}


@pytest.mark.parametrize("publish", [published, canonical])
def test_a_shared_entry_with_the_rejected_text_is_hidden_too(api, other_api, assistant, publish):
    published("How do I export my data?", "Write to us.")
    publish("Where can I see my invoices?", "Write to us.")
    complain(api, ask(api, "How do I export my data?"))

    assert tier(ask(api, "Where can I see my invoices?")) == "computed"
    assert ask(other_api, "Where can I see my invoices?")["answer"] == "Write to us."


@pytest.mark.parametrize(("publish", "queue"), [(published, Flag), (canonical, Report)])
def test_a_chat_message_never_reaches_staff_and_a_comment_does(api, assistant, publish, queue):
    publish(GENERAL, "It reflects the sea.")
    served = ask(api, "why is the sky BLUE")
    reply(api, served, PRIVATE)
    shown = str(list(queue.objects.values()))
    assert queue.objects.count() == 1
    assert "divorce" not in shown
    assert "BLUE" not in shown

    complain(api, served, comment="It is scattering.")
    assert queue.objects.get().comment == "It is scattering."


def test_the_question_reaches_staff_if_the_user_says_so(api):
    published(GENERAL)
    complain(api, ask(api, "why is the sky BLUE"), include_question=True)

    assert Flag.objects.get().question == "why is the sky BLUE"


def test_with_no_model_the_reply_promises_only_what_holds(api, lease):
    published(GENERAL)
    curated = reply(api, ask(api, GENERAL), "That's wrong")["answer"]
    quoted = reply(api, ask(api, f"Check my documents: {DEPOSIT}"), "That's wrong")["answer"]

    assert all(answer.startswith(notices.WITHDRAWN) for answer in (curated, quoted))
    assert "staff" in curated
    assert "may quote the same passage" in quoted
    assert tier(ask(api, f"Check my documents: {DEPOSIT}")) == "computed"


def test_a_correction_reads_again_what_was_consented_to(api, assistant, lease):
    corrected = reply(api, accept(api, ask(api, DEPOSIT)), "That's wrong")

    assert searched(corrected)
    assert corrected["citations"]


def test_a_correction_reads_nothing_that_was_not(api, assistant, lease):
    assert not searched(reply(api, ask(api, DEPOSIT), "That's wrong"))


@pytest.mark.parametrize("in_the_conversation", [True, False])
def test_a_fresh_answer_reads_again_and_replaces_the_entry(
    api, assistant, lease, in_the_conversation
):
    cited = accept(api, ask(api, DEPOSIT))
    assistant.handler = lambda _: "Once more, 800 euros [1]."
    where = {"conversation_id": cited["conversation_id"]} if in_the_conversation else {}
    fresh = ask(api, DEPOSIT, cache="refresh", **where)

    assert (searched(fresh), fresh["offer"]) == (True, None)
    assert ask(api, DEPOSIT)["answer"] == fresh["answer"] != cited["answer"]
    assert AnswerCache.objects.filter(is_valid=True).count() == 1


def test_a_fresh_answer_keeps_to_the_chosen_documents(api, user, assistant, lease):
    other = indexed_document(user, "Old lease", "The security deposit on Mill Lane was 500 euros.")
    first = ask(api, DEPOSIT, document_ids=[str(other.pk)])
    assistant.requests.clear()
    fresh = reply(api, first, DEPOSIT, cache="refresh")

    assert {cited["title"] for cited in fresh["citations"]} == {"Old lease"}
    assert not any("800" in asked.text for asked in assistant.requests)
