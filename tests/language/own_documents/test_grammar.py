import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.language.own_documents.consent import asks_for_own_documents
from apps.language.own_documents.listing import requested_topic
from apps.language.own_documents.subject import search_text

VERBS = ["Search", "Check", "Consult", "Query", "Look through", "Read over", "Search across"]
VAULTS = ["vault", "knowledge vault", "knowledge base", "PKV"]
THINGS = ["notes", "documents", "files", "PDFs", "uploads", "records", *VAULTS]


@settings(derandomize=True)
@given(*map(st.sampled_from, [VERBS, ["my", "our", "all of my"], THINGS]))
def test_the_words_that_give_consent_are_not_searched_for(verb, whose, things):
    request = f"{verb} {whose} {things} for the deposit"

    assert asks_for_own_documents(request)
    assert search_text(request) == "the deposit"


@pytest.mark.parametrize("vault", VAULTS)
def test_a_list_can_be_asked_for_by_any_name_of_the_vault(vault):
    assert requested_topic(f"What is in my {vault}?") == ""
