"""Who is served an FAQ entry that cites a library."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from apps.answercache.faq import services
from apps.answercache.faq.content import Content
from apps.answercache.lookup import curated
from apps.answercache.types import LibraryBasis
from apps.core.errors import Conflict, Invalid
from apps.language.citations import move_markers
from tests.answercache.citing.factories import (
    ANSWER,
    CONTRADICTING,
    QUESTION,
    RETURNS,
    REWORDED,
    citing_entry,
    passage_of,
    policy,
)
from tests.answercache.factories import cached, find, key_for
from tests.answercache.faq.factories import saved_entry, stamp
from tests.vault.factories import indexed_document, pending_replacement

NEARBY = "Is it too late to send back something that I bought?"


def ask(client, question, **fields):
    return client.post("/api/v1/ask", {"question": question, "mode": "quick", **fields})


def shown_to_a_model(user):
    key = key_for(user, NEARBY)
    return curated.near(key.query, key.versions, "", libraries=key.libraries)


def test_the_citations_come_with_the_answer(api):
    document = policy()
    citing_entry(document)
    for question in (QUESTION, REWORDED):
        answer = ask(api, question).json()
        [citation] = answer["citations"]
        assert (answer["answer"], answer["metadata"]["cache_hit"]) == (ANSWER, True)
        assert citation["document_id"] == str(document.pk)
        assert (citation["number"], citation["excerpt"]) == (1, RETURNS)


def test_only_readers_are_served_it_suggested_it_or_may_choose_it(user, api, other_api):
    entry = citing_entry(policy(readers=[user]))
    assert ask(api, NEARBY).json()["suggestions"] == [{"id": str(entry.pk), "question": QUESTION}]
    for question in (QUESTION, REWORDED, NEARBY):
        answer = ask(other_api, question).json()
        assert (answer["metadata"]["cache_hit"], answer["suggestions"]) == (False, [])
    assert ask(other_api, NEARBY, suggestion_id=entry.pk).status_code == 404
    assert ask(api, NEARBY, suggestion_id=entry.pk).json()["citations"]

    user.groups.clear()
    assert [find(user, question) for question in (QUESTION, REWORDED, NEARBY)] == [None] * 3


def test_a_reader_needs_every_library_that_it_cites(user, other_user):
    passages = passage_of(policy()), passage_of(policy("Handbook", readers=[user]), number=2)
    saved_entry(QUESTION, ANSWER, passage_ids=tuple(each.pk for each in passages))
    hit = find(user, QUESTION)
    assert [each["library"] for each in hit.citations] == ["Help centre", "Handbook"]
    assert hit.library_sources == {str(each.document_id): each.chunk_id for each in passages}
    assert find(other_user, QUESTION) is None


def test_a_model_is_shown_it_for_readers_only_and_without_its_markers(user, other_user):
    document = policy(readers=[user])
    citing_entry(document)
    [shown] = shown_to_a_model(user)
    assert shown.answer == ANSWER.replace(" [1]", "")
    assert list(shown.library_sources) == [str(document.pk)]
    assert shown_to_a_model(other_user) == []


def test_an_answer_that_was_grounded_on_it_falls_when_it_is_withheld(user):
    document = policy()
    citing_entry(document)
    near = curated.digests(shown_to_a_model(user))
    unasked = LibraryBasis(key_for(user, NEARBY).libraries.stamp, digest=None)
    cached(user, NEARBY, "Not within 30 days.", curated_sources=near, library=unasked)
    assert find(user, NEARBY).answer == "Not within 30 days."
    pending_replacement(document, CONTRADICTING)
    assert find(user, NEARBY) is None


def test_an_exact_hit_that_cites_nothing_costs_no_more_for_the_libraries(user):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            assert find(user, "Where is the office?")
        return len(captured)

    saved_entry("Where is the office?")
    alone = queries()
    citing_entry(policy())
    assert queries() == alone


def test_two_entries_in_one_answer_keep_their_markers_apart(user):
    document = policy()
    citing_entry(document)
    citing_entry(document, "When is shipping free?", "Over 50 euros [1].", words="shipped")
    hit = find(user, f"{QUESTION} When is shipping free?")
    assert "of delivery [1]." in hit.answer
    assert "Over 50 euros [2]." in hit.answer
    cited = [(each["number"], each["excerpt"][:6]) for each in hit.citations]
    assert cited == [(1, "Unused"), (2, "Orders")]


@pytest.mark.parametrize(
    ("text", "numbers", "expected"),
    [
        ("A [1]. B [2].", {1: 2, 2: 1}, "A [2]. B [1]."),
        ("A [1][2]. B [1].", {1: None}, "A [2]. B."),
        ("A [1, 2].", {2: None}, "A [1]."),
        ("Use disks[1] here [3].", {1: 2}, "Use disks[1] here [3]."),
    ],
)
def test_markers_move_and_other_brackets_stay(text, numbers, expected):
    assert move_markers(text, numbers) == expected


def test_a_users_own_document_cannot_be_cited(user):
    with pytest.raises(Conflict, match="no longer in a library"):
        passage_of(indexed_document(user, "Mine", RETURNS))


def test_unknown_repeated_and_other_entries_passages_are_refused(user):
    document = policy()
    taken = citing_entry(document).passage_ids
    twins = passage_of(document).pk, passage_of(document, "shipped").pk
    for ids in (tuple(taken), (10**12,), twins):
        with pytest.raises(Invalid, match="unknown, repeated or another entry's"):
            services.create_entry(content=Content("Why?", "So.", passage_ids=ids), stamp=stamp())
    assert find(user, "Why?") is None
