"""A folder of Markdown pages, asked about as staff would."""

import io
import json
import re
from datetime import timedelta
from itertools import cycle

import pytest
from django.core.management import call_command
from django.utils import timezone

from apps.chat.writing import notices
from apps.inventory.models import DocumentInventory
from apps.vault.models import Document
from tests.chat.support import accept, ask, reply, searched
from tests.gateway.support import URL, body

SITE = (
    "Parking costs {} euros a month and is taken from your salary. Spaces are given out in order "
    "of request, so tell the front desk when you no longer need yours."
)
PAGES = {
    "offices/README.md": "# Office guide\n\n"
    + "\n\n".join(
        f"## {city}\n\n{SITE.format(price)}"
        for city, price in [("Porto", 31), ("Leiden", 87), ("Graz", 54)]
    ),
    "backups/README.md": "---\ntitle: Backup notes\nowner: Ines\n---\n\n"
    "Run the nightly backup like this:\n\n```python\nif disk.ok:\n    copy(disks[1], retries[2])\n"
    "```\n\n## Timing\n\nThe backup window is four hours [3], as the audit found.",
    "leave/sabbatical.md": "# Sabbatical\n\nA sabbatical lasts eight weeks and is fully paid. "
    "Use it for study, travel or a project of your own, and plan it with your team well ahead.\n\n"
    "Anyone with six years of service qualifies. Send a request to Maren a quarter in advance.",
    "pay/referrals.md": "# Referral bonus\n\nAll staff but directors are eligible for the referral "
    "bonus of 900 euros. It is paid when the new colleague has been with us for a month.",
    "leave/loss.md": "# Bereavement leave\n\nAfter the death of a close relative you may take "
    "up to four days of paid leave.",
}
SABBATICAL = "How long is a sabbatical?"


@pytest.fixture
def folder(tmp_path, user):
    for name, text in PAGES.items():
        page = tmp_path / "handbook" / name
        page.parent.mkdir(parents=True, exist_ok=True)
        page.write_text(text, encoding="utf-8")
    ingest(tmp_path / "handbook", user)
    return tmp_path / "handbook"


def ingest(folder, user):
    call_command("ingest", str(folder), user=user.username, verbosity=0, stdout=io.StringIO())


def read(api, question):
    return accept(api, ask(api, question))


def cited(answer):
    return {citation["title"] for citation in answer["citations"]}


def test_a_passage_is_found_quoted_and_cited_under_its_heading(api, folder):
    answer = read(api, "How much is parking in Leiden?")
    assert answer["answer"].splitlines()[2].startswith("Leiden: Parking costs 87 euros")
    place = {key: answer["citations"][0][key] for key in ("title", "heading", "path")}
    assert place == {
        "title": "Office guide",
        "heading": "Leiden",
        "path": "handbook/offices/README.md",
    }
    [best] = api.post("/api/v1/search", {"query": "parking Graz", "limit": 1}).json()["results"]
    assert (best["heading"], best["excerpt"]) == ("Graz", SITE.format(54))


def test_one_row_of_a_long_table_is_offered_and_quoted_without_the_header(api, folder, user):
    names = ["Karl", "Mara", "Nils", "Petra", "Omar", "Yuki", "Tomas", "Lena", "Ravi", "Noor"]
    teams = dict(zip(names, cycle(["Design", "Sales", "Support"])))
    rows = (f"{name},{team},{desk}" for desk, (name, team) in enumerate(teams.items()))
    (folder / "list.csv").write_text("\n".join(["Person,Team,Desk", *rows]), encoding="utf-8")
    sites = (f"## Site {number}\n\n{SITE.format(number)}" for number in range(200))
    (folder / "sites.md").write_text("\n\n".join(sites), encoding="utf-8")
    ingest(folder, user)
    for name, team in teams.items():
        answer = read(api, f"Which team is {name} in?")["answer"]
        assert f"Person: {name} | Team: {team}" in answer.splitlines()[2]


def test_a_model_is_told_where_a_passage_stands(api, folder, model):
    model.handler = lambda asked: "It is 87 euros [1]."
    ask(api, "Search my documents: how much is parking in Leiden?")
    assert "[1] Office guide › Leiden (handbook/offices/README.md)" in model.requests[-1].last


def test_code_and_a_sources_own_brackets_are_quoted_as_written(api, folder):
    code = read(api, "How do I run the nightly backup?")["answer"]
    assert "```\nif disk.ok:\n    copy(disks[1], retries[2])\n```\n[1]" in code
    assert "Ines" not in code
    window = read(api, "How long is the backup window?")
    assert "four hours [3], as the audit found. [1]" in window["answer"]
    assert cited(window) == {"Backup notes"}


def test_a_models_other_brackets_reach_the_user_unchanged(api, folder, model):
    text = "Take disks[4] last; the range is [0, 5]. It takes four hours [3], they found [1]."
    model.handler = lambda asked: text
    answer = ask(api, "Search my documents: how long is the backup window?")
    assert answer["answer"] == text
    assert [citation["number"] for citation in answer["citations"]] == [1]


@pytest.mark.parametrize("is_streamed", [False, True])
def test_other_brackets_pass_through_the_gateway(api, folder, model, is_streamed):
    text = "Call f([1, 2]) on disks[4]; see [7](https://example.com). It takes four hours [1]."
    model.handler = lambda asked: text
    asked = body("Search my documents: how long is the backup window?", stream=is_streamed)
    raw = api.post(URL, asked).getvalue().decode()
    said = "".join(map(json.loads, re.findall(r'"content": ?("(?:[^"\\]|\\.)*")', raw)))
    assert said.startswith(f"{text}\n\n---\n\n**Sources**")


@pytest.mark.parametrize(
    "question", ["How do I run the nightly backup?", "How long is the backup window?"]
)
def test_deletion_erases_quotes_with_brackets_and_the_place(api, folder, question):
    answer = read(api, question)
    api.delete(f"/api/v1/documents/{answer['citations'][0]['document_id']}")
    stored = api.get(f"/api/v1/conversations/{answer['conversation_id']}").content.decode()
    assert "(deleted)" in stored
    assert not any(word in stored for word in ("retries", "audit", "Timing", "backups/"))


def test_a_question_in_other_words_is_offered_and_answered(api, folder):
    answer = read(api, "My grandmother passed away. Can I stay home for the funeral?")
    assert "four days" in answer["answer"]


@pytest.mark.parametrize("follow_up", ["who is eligible?", "How do I apply?"])
def test_a_follow_up_stays_on_the_documents_of_the_answer_before(api, folder, follow_up):
    answer = reply(api, read(api, SABBATICAL), follow_up)
    assert cited(answer) == {"Sabbatical"}
    assert "six years" in answer["answer"]
    assert "Maren" in answer["answer"]
    assert answer["offer"] is None


def test_it_stays_there_after_a_cached_answer_and_another_follow_up(api, folder):
    read(api, SABBATICAL)
    cached = ask(api, SABBATICAL)
    assert cached["metadata"]["cache_hit"]
    paid = reply(api, cached, "Is it paid?")
    assert cited(reply(api, paid, "who is eligible?")) == {"Sabbatical"}


def test_a_follow_up_that_names_another_subject_gets_an_offer_first(api, folder):
    answer = reply(api, read(api, SABBATICAL), "What about the referral bonus?")
    assert not searched(answer)
    assert answer["offer"]["documents"][0]["title"] == "Referral bonus"


def test_a_follow_up_reads_nothing_without_an_earlier_yes(api, folder):
    assert not searched(reply(api, ask(api, SABBATICAL), "who is eligible?"))


@pytest.mark.parametrize(
    ("message", "mode"),
    [("Who is eligible?", "quick"), ("Don't read my files. Is it paid?", "thoughtful")],
)
def test_a_follow_up_is_not_read_in_quick_or_against_the_users_word(api, folder, message, mode):
    assert not searched(reply(api, read(api, SABBATICAL), message, mode=mode))


@pytest.mark.parametrize(
    "message",
    ["No", "No thanks", "Stop reading that", "Don't open that file. Is it paid?", "Hello"],
)
def test_a_no_or_a_greeting_after_a_cited_answer_reads_nothing(api, folder, message):
    answer = reply(api, read(api, SABBATICAL), message)
    assert (searched(answer), answer["offer"]) == (False, None)


def test_not_using_something_is_no_refusal(api, folder):
    assert searched(reply(api, read(api, SABBATICAL), "What if I don't use it?"))


@pytest.mark.parametrize("mode", ["thoughtful", "contemplate"])
@pytest.mark.parametrize("message", ["Don't read my files. Is it paid?", "Thanks, that helps"])
def test_a_rewrite_cannot_lose_a_refusal_or_make_thanks_a_question(
    api, folder, model, message, mode
):
    rewrite = '{"question": "Is a sabbatical paid?"}'
    model.handler = lambda asked: rewrite if asked.json_schema else "Eight weeks [1]."
    answer = reply(api, read(api, SABBATICAL), message, mode=mode)
    assert (searched(answer), answer["offer"]) == (False, None)


def decline_the_sabbatical(api):
    offer = ask(api, "Which years of service qualify for a sabbatical?")["offer"]
    assert api.post(f"/api/v1/offers/{offer['id']}/decline").status_code == 200


def test_a_follow_up_does_not_read_what_was_declined_since(api, folder):
    earlier = read(api, SABBATICAL)
    decline_the_sabbatical(api)
    cached = ask(api, SABBATICAL)
    assert cached["citations"]
    for answer in (earlier, cached):
        assert not searched(reply(api, answer, "Who is eligible?"))


def test_a_request_after_a_no_covers_its_follow_ups_even_from_the_cache(api, folder):
    decline_the_sabbatical(api)
    for _ in range(2):
        answer = reply(api, ask(api, f"Search my documents: {SABBATICAL}"), "Is it paid?")
        assert cited(reply(api, answer, "Who is eligible?")) == {"Sabbatical"}


def test_a_follow_up_reads_nothing_else_once_its_document_is_deleted(api, folder):
    answer = read(api, SABBATICAL)
    api.delete(f"/api/v1/documents/{answer['citations'][0]['document_id']}")
    assert not searched(reply(api, answer, "Who is eligible?"))


def test_a_follow_up_that_its_documents_cannot_answer_quotes_nothing(api, folder):
    answer = reply(api, read(api, SABBATICAL), "And do they serve vegan lunches in Tokyo?")
    assert answer["citations"] == []


@pytest.mark.parametrize("mode", ["thoughtful", "council"])
def test_thanks_get_no_offer_and_no_search(api, folder, mode):
    answer = reply(api, read(api, SABBATICAL), "Thanks, that helps", mode=mode)
    assert (answer["answer"], answer["offer"], searched(answer)) == (notices.WELCOME, None, False)


def test_recent_changes_are_listed_from_the_inventory(api, other_api, folder, user):
    DocumentInventory.objects.update(uploaded_at=timezone.now() - timedelta(days=30))
    Document.objects.update(created_at=timezone.now() - timedelta(days=30))
    question = "What changed in my documents this week?"
    assert ask(api, question)["answer"].startswith("No document was added or edited since")
    (folder / "leave/loss.md").write_text("# Bereavement leave\n\nFive days.", encoding="utf-8")
    (folder / "bikes.md").write_text("# Bicycles\n\nLeave them in the yard.", encoding="utf-8")
    ingest(folder, user)
    answer = ask(api, question)
    assert "edited 2 documents" in answer["answer"]
    assert "“Bereavement leave” (handbook/leave/loss.md, edited " in answer["answer"]
    assert "“Bicycles” (handbook/bikes.md, added " in answer["answer"]
    assert not searched(answer)
    assert "6 documents" in ask(api, "Which files did I add in the last 2 months?")["answer"]
    assert "Bicycles" not in ask(other_api, question)["answer"]


def test_a_question_on_changes_in_chosen_documents_reads_them(api, folder):
    chosen = [str(Document.objects.get(title="Sabbatical").pk)]
    assert searched(ask(api, "What changed in the documents?", document_ids=chosen))


def list_after_deleting(api, listed, **which):
    api.delete(f"/api/v1/documents/{Document.objects.get(**which).pk}")
    return api.get(f"/api/v1/conversations/{listed['conversation_id']}").content.decode()


def test_a_list_loses_a_deleted_document_that_has_since_taken_anothers_title(api, folder, user):
    listed = ask(api, "What changed in my documents this week?")
    (folder / "leave/loss.md").write_text("# Sabbatical\n\nIt covers a loss.", encoding="utf-8")
    ingest(folder, user)
    assert "loss.md" not in list_after_deleting(api, listed, file_name="loss.md")


def test_a_list_does_not_call_a_namesake_deleted(api, folder, user):
    (folder / "old.md").write_text("# Sabbatical\n\nIt was six weeks.", encoding="utf-8")
    ingest(folder, user)
    listed = ask(api, "What changed in my documents this week?")
    stored = list_after_deleting(api, listed, file_name="old.md")
    assert "old.md" not in stored
    assert stored.count("Deleted document") < 2
