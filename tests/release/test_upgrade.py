"""An installation that a release made is whole under today's code, by either way up."""

import zipfile

import pytest
from django.db import connection
from django.utils import timezone
from rest_framework.test import APIClient

from apps.chat.models import LookupLog
from apps.console.dashboard.report import PERIODS, build_report
from apps.console.models import LookupTally
from config.home import Home
from tests.chat.support import FaithfulModel, accept, ask, calls, tier
from tests.release import dumps


@pytest.fixture
def drafts_first(settings):
    settings.PRIORITY_DRAFT, settings.PRIORITY_EXACT = 1.0, 0.99


def get(api, path):
    response = api.get(f"/api/v1/{path}")
    assert response.status_code == 200, (path, response.content)
    return response.json()


def without_additions(today, released):
    if isinstance(today, dict) and isinstance(released, dict):
        return {k: without_additions(today[k], released[k]) for k in released if k in today}
    if isinstance(today, list) and isinstance(released, list) and len(today) == len(released):
        return list(map(without_additions, today, released))
    return today


def assert_repeats(answer, case):
    said = {part: case[part] for part in ("answer", "citations", "metadata")}
    assert without_additions(answer, said) == said, case["question"]


def listed_entries(api):
    return {entry["id"] for entry in get(api, "encyclopedia")["results"]}


def test_every_stored_value_is_still_there(callers, backup, expected):
    # The release marked a draft as ended only when it next came upon it.
    ended = [case["id"] for case in expected["ended_drafts"].values() if case["status"] == "draft"]
    marked = {f"public.encyclopedia_entry row id={pk} changed in status" for pk in ended}
    with connection.cursor() as cursor:
        assert set(dumps.losses(dumps.tables(backup), cursor)) == marked


def test_a_lost_row_value_or_column_is_noticed(callers, backup):
    with connection.cursor() as cursor:
        cursor.execute("UPDATE accounts_user SET email = 'changed@example.com' WHERE id = 1")
        cursor.execute("DELETE FROM answercache_audit WHERE id = 1")
        cursor.execute("ALTER TABLE chat_conversation DROP COLUMN title")

        assert set(dumps.losses(dumps.tables(backup), cursor)) >= {
            "public.accounts_user row id=1 changed in email",
            "public.answercache_audit row id=1 is gone or changed",
            "public.chat_conversation lacks the columns title",
        }


def test_the_stored_tallies_add_up_to_the_log(callers):
    assert LookupTally.objects.exists()
    asked = LookupLog.objects.filter(accepted_offer=False)
    assert asked.count() < LookupLog.objects.count()

    sums = build_report(PERIODS["1y"], timezone.now())["overall"].sums

    assert sums.questions == asked.count()
    assert sums.answered_questions == asked.exclude(answer_id=None, tier="computed").count()
    assert sums.input_tokens == sum(LookupLog.objects.values_list("input_tokens", flat=True))


def test_the_secret_key_is_kept(upgraded, backup):
    with zipfile.ZipFile(backup) as archive:
        assert Home(upgraded.home).secret_key() == archive.read("secret_key").decode()


def test_keys_authenticate_unless_revoked(callers, expected):
    assert len({get(api, "me")["username"] for api in callers.values()}) == len(callers)
    for key in expected["revoked_keys"]:
        revoked = APIClient(headers={"Authorization": f"Bearer {key}"})
        assert revoked.get("/api/v1/me").status_code == 401


def test_profiles_documents_entries_and_history_read_as_before(callers, expected):
    for read in expected["reads"]:
        body = get(callers[read["caller"]], read["path"])
        assert without_additions(body, read["body"]) == read["body"], read["path"]


def test_files_download(callers, expected):
    for file in expected["files"]:
        response = callers[file["caller"]].get(f"/api/v1/documents/{file['id']}/download")
        assert response.getvalue() == file["text"].encode()


def test_text_search_reads_the_stored_postings(callers, expected):
    for search in expected["searches"]:
        body = {"query": search["query"], "method": "text"}
        results = callers[search["caller"]].post("/api/v1/search", body).json()["results"]
        assert [result["document_id"] for result in results] == search["found"], search["query"]


@pytest.mark.parametrize("has_model", [True, False])
def test_cached_answers_are_exact_hits(callers, expected, request, has_model):
    # The models are part of the cache key.
    if has_model:
        request.getfixturevalue("model")
    cases = [case for case in expected["cached"].values() if case["has_model"] is has_model]
    assert cases
    for case in cases:
        answer = ask(callers[case["caller"]], case["question"])
        assert (tier(answer), calls(answer)) == ("exact", 0), case["question"]
        assert_repeats(answer, case)


def test_the_faq_and_the_encyclopedia_serve_what_staff_wrote(callers, expected):
    for case in expected["curated"].values():
        answer = ask(callers[case["caller"]], case["question"])
        assert (tier(answer), answer["metadata"]["curated"]) == (case["tier"], True), case
        assert_repeats(answer, case)


def test_flagged_reported_and_outdated_answers_stay_withheld(callers, expected, model):
    for case in expected["withheld"].values():
        assert tier(ask(callers[case["caller"]], case["question"])) == "computed", case["question"]


def test_live_drafts_are_listed_and_served_to_their_owners(callers, expected, model, drafts_first):
    for case in expected["live_drafts"].values():
        listing = [name for name, api in callers.items() if case["id"] in listed_entries(api)]
        assert listing == [case["caller"]], case["question"]

        answer = ask(callers[case["caller"]], case["question"])
        metadata = answer["metadata"]
        assert (tier(answer), metadata["draft_id"]) == ("draft", case["id"]), case["question"]
        assert metadata["needs_review"]
        # A notice that it is a draft follows.
        assert answer["answer"].startswith(case["answer"])
        assert without_additions(answer["citations"], case["citations"]) == case["citations"]


def test_replaced_and_retired_drafts_are_not_served(callers, expected, model, drafts_first):
    for case in expected["ended_drafts"].values():
        api = callers[case["caller"]]
        assert case["id"] not in listed_entries(api)

        answer = ask(api, case["question"])
        assert tier(answer) != "draft", case["question"]
        assert case["answer"] not in answer["answer"]


def test_an_open_offer_can_be_accepted(callers, expected, model):
    model.handler = FaithfulModel()
    for offer in expected["open_offers"]:
        answer = accept(callers[offer["caller"]], {"offer": offer})
        assert offer["finds"] in answer["answer"]
        assert answer["citations"]


def test_editing_a_source_still_ends_what_was_made_from_it(callers, expected, model, drafts_first):
    for case in (expected["cached"]["cited"], expected["live_drafts"]["private"]):
        api = callers[case["caller"]]
        path = f"/api/v1/documents/{case['citations'][0]['document_id']}"

        assert api.put(path, {"text": "This agreement has ended."}).status_code == 200
        assert tier(ask(api, case["question"])) == "computed", case["question"]
