"""Drafts that are made from a library, and canonical entries that cite one."""

import pytest
from django.db import IntegrityError
from django.utils import timezone

from apps.answercache.citing.selectors import under_review
from apps.answercache.lookup import curated
from apps.answercache.types import LibraryBasis
from apps.core.errors import NotFound
from apps.encyclopedia import drafts, importing, selectors, services
from apps.encyclopedia.articles import Article
from apps.encyclopedia.models import Entry
from apps.vault.libraries.erasing import erase_deleted
from apps.vault.services import delete_document
from tests.answercache.citing.factories import (
    ANSWER,
    CONTRADICTING,
    HARMLESS,
    QUESTION,
    RETURNS,
    REWORDED,
    passage_of,
    policy,
)
from tests.encyclopedia.factories import act, canonical, drafted, find_canonical, key_for
from tests.vault.factories import indexed_document, pending_replacement, replace_text

API = "/api/v1/encyclopedia"


def citation_of(document, number=1, library="Help centre"):
    cited = {"number": number, "document_id": str(document.pk), "title": document.title}
    return cited | {"page": None, "excerpt": RETURNS} | ({"library": library} if library else {})


def library_draft(user, document, answer=ANSWER, *, also_read=(), also_cited=(), offer=True):
    read = {str(it.pk): it.chunks.order_by("position")[0].pk for it in (document, *also_read)}
    basis = LibraryBasis(key_for(user).libraries.stamp, None, read)
    citations = [citation_of(document), *also_cited]
    entry_id = drafted(user, QUESTION, answer, citations=citations, library=basis)
    if offer:
        drafts.offer_for_review(user_id=user.pk, entry_id=entry_id, now=timezone.now())
    return entry_id


def citing_article(document, entry_id=None, answer=ANSWER):
    article = Article(QUESTION, answer, passage_ids=(passage_of(document).pk,))
    signed = {"author_id": None, "now": timezone.now()}
    return services.write_entry(article=article, entry_id=entry_id, publish=True, **signed)


def listed(client, path=""):
    return client.get(API + path).json()["results"]


def test_a_library_draft_is_its_askers_until_offered_and_is_approved_in_one_step(
    user, other_user, api, other_api
):
    document = policy()
    entry_id = library_draft(user, document, offer=False)
    assert (listed(other_api), list(selectors.for_staff())) == ([], [])
    assert api.post(f"{API}/{entry_id}/share").json()["is_private"] is False

    act(services.approve, entry_id)
    hit = find_canonical(other_user, REWORDED)
    assert (hit.answer, hit.citations[0]["excerpt"]) == (ANSWER, RETURNS)
    assert list(hit.library_sources) == [str(document.pk)]
    assert listed(other_api)[0]["citations"] == hit.citations


def test_a_draft_that_also_cites_the_vault_stays_private(user):
    own = citation_of(indexed_document(user, "Mine", RETURNS), 2, library="")
    entry_id = library_draft(user, policy(), also_cited=[own], offer=False)
    assert Entry.objects.get(pk=entry_id).is_private
    with pytest.raises(IntegrityError, match="cited_drafts_are_private"):
        Entry.objects.update(is_private=False)


@pytest.mark.parametrize("change", ["pending", "replaced", "access"])
def test_an_outdated_draft_is_not_listed_queued_offered_or_approved(user, api, change):
    document = policy(readers=[user])
    entry_id = library_draft(user, document)
    assert len(listed(api)) == len(selectors.review_queue()) == 1
    if change == "access":
        user.groups.clear()
    else:
        (pending_replacement if change == "pending" else replace_text)(document, CONTRADICTING)
    assert (listed(api), list(selectors.review_queue())) == ([], [])
    assert api.post(f"{API}/{entry_id}/share").status_code == 404
    with pytest.raises(NotFound):
        act(services.approve, entry_id)


def test_deleting_the_document_erases_drafts_even_rejected_ones(user, other_user):
    document = policy()
    library_draft(user, document)
    act(services.reject, library_draft(other_user, document))
    delete_document(user_id=document.user_id, document_id=document.pk)
    erase_deleted(now=timezone.now())
    assert not Entry.objects.exists()


@pytest.mark.parametrize(("rest", "is_for_all"), [("", True), (" Staff get longer.", False)])
def test_a_sentence_without_a_marker_binds_it_to_all_that_was_read(
    user, other_user, rest, is_for_all
):
    handbook = policy("Handbook", readers=[user])
    act(services.approve, library_draft(user, policy(), ANSWER + rest, also_read=[handbook]))
    assert find_canonical(user, QUESTION)
    assert bool(find_canonical(other_user, QUESTION)) == is_for_all


def test_a_draft_brings_its_passages_to_the_entry_that_holds_its_topic(user, other_user):
    entry_id = library_draft(user, policy(readers=[user]))
    holder = canonical(QUESTION, "A month.", publish=False)
    assert act(services.approve, entry_id).pk == holder.pk
    assert find_canonical(user, QUESTION).citations
    assert find_canonical(other_user, QUESTION) is None


def test_only_readers_are_served_shown_or_listed_a_citing_entry(user, other_user, api, other_api):
    def shown(reader):
        key = key_for(reader, REWORDED)
        return curated.near(key.query, key.versions, "", libraries=key.libraries)

    entry = citing_article(policy(readers=[user]))
    assert all([find_canonical(user, QUESTION), shown(user), listed(api)])
    assert not any([find_canonical(other_user, QUESTION), shown(other_user), listed(other_api)])
    for path in ("", "/history"):
        assert other_api.get(f"{API}/{entry.pk}{path}").status_code == 404


def test_history_leaves_out_versions_that_cited_what_the_reader_cannot_read(user, api, other_api):
    entry = citing_article(policy("Handbook", readers=[user]), answer="Staff get 30 days.")
    citing_article(policy(), entry.pk)
    assert [each["number"] for each in listed(api, f"/{entry.pk}/history")] == [2, 1]
    assert [each["number"] for each in listed(other_api, f"/{entry.pk}/history")] == [2]


def test_a_change_withholds_it_until_it_is_checked(user, api, worker):
    document = policy()
    citing_article(document)
    replace_text(document, HARMLESS)
    assert (find_canonical(user, QUESTION), listed(api)) == (None, [])
    worker.drain()
    assert "York" in find_canonical(user, QUESTION).citations[0]["excerpt"]
    replace_text(document, CONTRADICTING)
    worker.drain()
    assert (find_canonical(user, QUESTION), listed(api)) == (None, [])


def test_a_rollback_and_an_import_keep_it_tied_to_its_source(user):
    document = policy()
    entry = citing_article(document)
    replace_text(document, CONTRADICTING)
    citing_article(document, entry.pk, "14 days.")
    file = f'[{{"question": "{QUESTION}", "answer": "Two weeks."}}]'.encode()
    importing.import_entries(content=file, author_id=None, now=timezone.now())
    hit = find_canonical(user, QUESTION)
    assert (hit.answer, len(hit.citations)) == ("Two weeks.", 1)
    act(services.roll_back, entry.pk, number=1)
    assert (find_canonical(user, QUESTION), under_review().count()) == (None, 1)
