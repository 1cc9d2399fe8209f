import json
import re

from django.apps import apps

from apps.accounts.services import close_account
from apps.chat.models import Turn
from apps.chat.tasks import free_answer
from apps.vault import services
from tests.chat.support import DEPOSIT, LEASE, FaithfulModel, accept, ask, reply, tier
from tests.vault.factories import indexed_document, pending_replacement, replace_text

CHECK = f"Check my documents: {DEPOSIT}"
RAISED = LEASE.replace("800", "950")


def while_answering(assistant, action):
    """Run `action` once, after the research and before the answer is written."""
    faithful, pending = FaithfulModel(), [action]

    def handler(asked):
        if "<research_notes>" in asked.text and pending:
            pending.pop()()
        return faithful(asked)

    assistant.handler = handler


def tables_holding(text):
    return {
        model._meta.label
        for model in apps.get_models()
        for row in model._base_manager.values()
        if text in json.dumps(row, default=str)
    }


def test_two_users_get_their_own_figures(api, other_api, other_user, assistant, lease):
    indexed_document(other_user, "Mill Lane lease", RAISED)

    for _ in range(2):
        assert "800" in ask(api, CHECK)["answer"]
        assert "950" in ask(other_api, CHECK)["answer"]


def test_an_old_figure_is_never_served_while_celery_is_stopped(api, assistant, lease, worker):
    offered = ask(api, DEPOSIT)
    assert "800" in accept(api, offered)["answer"]

    pending_replacement(lease, RAISED)
    asked = [ask(api, DEPOSIT, mode=mode) for mode in ("quick", "thoughtful", "council")]
    for answer in [*asked, ask(api, CHECK), accept(api, offered)]:
        assert "800" not in answer["answer"] + str(answer["citations"])

    worker.drain()
    assert "950" in accept(api, offered)["answer"]
    assert "950" in ask(api, CHECK)["answer"]


def test_an_answer_written_while_its_document_changes_is_not_kept(api, assistant, lease):
    while_answering(assistant, lambda: replace_text(lease, RAISED))
    overtaken = ask(api, CHECK)

    assert api.get(f"/api/v1/answers/{overtaken['id']}").json()["sources_changed"]
    assert "950" in ask(api, CHECK)["answer"]


def test_an_answer_written_while_its_document_is_deleted_keeps_no_excerpt(api, assistant, lease):
    while_answering(
        assistant, lambda: services.delete_document(user_id=lease.user_id, document_id=lease.id)
    )
    ask(api, CHECK)

    assert tables_holding("800 euros") == {"chat.Turn"}
    (conversation,) = api.get("/api/v1/me/export").json()["conversations"]
    assert [cited["excerpt"] for cited in conversation["turns"][0]["citations"]] == [""]


def test_not_found_gives_way_to_an_upload(api, user, assistant):
    indexed_document(user, "Soup", "Simmer the lentils with cumin for twenty minutes.")
    assert "found nothing" in ask(api, CHECK)["answer"]

    indexed_document(user, "Mill Lane lease", LEASE)
    assert "800" in ask(api, CHECK)["answer"]


def test_history_does_not_carry_an_outdated_answer_into_a_prompt(api, assistant, lease):
    cited = ask(api, CHECK)
    replace_text(lease, RAISED)
    assistant.requests.clear()
    reply(api, cited, "Say that again")

    assert assistant.requests
    assert not any("800" in asked.text for asked in assistant.requests)


def test_a_document_that_reached_the_prompt_through_history_is_a_source(api, assistant, lease):
    question = "How do volcanoes form?"
    answer = reply(api, ask(api, CHECK), question)
    assistant.say({"conversation": "unused"})
    free_answer(str(Turn.objects.get(pk=answer["id"]).cache_entry_id))
    assert tier(ask(api, question)) == "exact"

    replace_text(lease, RAISED)
    assert tier(ask(api, question)) == "computed"


def test_an_unrelated_answer_outlives_uploads_and_edits(api, user, assistant, lease, worker):
    question = "How do volcanoes form?"
    ask(api, question)
    indexed_document(user, "Soup", "Simmer the lentils with cumin for twenty minutes.")
    replace_text(lease, RAISED)
    worker.drain()

    assert tier(ask(api, question)) == "exact"


def test_deletion_leaves_the_text_only_in_the_users_own_messages(api, assistant, lease, worker):
    accepted = accept(api, ask(api, DEPOSIT))
    deliberated = ask(api, DEPOSIT, mode="council")
    assert api.delete(f"/api/v1/documents/{lease.id}").status_code == 204
    worker.drain()

    assert tables_holding("800 euros") == {"chat.Turn"}
    assert tables_holding("Mill Lane lease") <= {"chat.Turn"}
    for answer in (accepted, deliberated):
        (citation,) = api.get(f"/api/v1/answers/{answer['id']}").json()["citations"]
        assert (citation["deleted"], citation["excerpt"]) == (True, "")
        api.delete(f"/api/v1/conversations/{answer['conversation_id']}")
    assert tables_holding("800 euros") == set()


def test_closing_an_account_erases_everything_of_it(api, other_api, assistant, lease, worker):
    api.put("/api/v1/me", {"profile_summary": "Lives on Mill Lane."})
    cited = accept(api, ask(api, DEPOSIT))
    ask(api, DEPOSIT, mode="council")
    api.post(f"/api/v1/answers/{cited['id']}/feedback", {"verdict": "wrong", "comment": "Mill"})
    kept = ask(other_api, "How do volcanoes form?")
    exported = api.get("/api/v1/me/export").json()
    assert "800 euros" in str(exported["documents"])
    assert "volcanoes" not in str(exported)

    assert api.delete("/api/v1/me").status_code == 204
    worker.drain()
    assert tables_holding("Mill") == set()
    assert api.get("/api/v1/me").status_code == 401
    assert ask(other_api, "How do volcanoes form?")["answer"] == kept["answer"]


def test_an_unrelated_answer_holds_nothing_of_a_document(api, user, assistant, worker):
    indexed_document(user, "Zebulon", "Quillfeather is the concierge. Ask Quillfeather.")
    worker.drain()
    assistant.handler = lambda asked: asked.text
    answer = ask(api, "Why is the sky blue?")["answer"]

    assert "Why is the sky blue?" in answer
    assert "vault_overview" not in answer
    assert not {"zebulon", "quillfeather"} & set(re.findall(r"\w+", answer.lower()))


def test_closing_the_account_while_an_answer_is_written_is_a_conflict(api, user, assistant, lease):
    def close_then_answer(asked):
        close_account(user=user)
        return "Too late."

    assistant.handler = close_then_answer

    assert api.post("/api/v1/ask", {"question": DEPOSIT}).status_code == 409
