"""Citing passages in the editors, and the queues of changed sources."""

import pytest
from django.contrib.auth.models import Permission
from django.urls import reverse

from apps.answercache.citing.selectors import under_review
from apps.vault.services import delete_document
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
from tests.answercache.factories import find
from tests.console.conftest import signed_in
from tests.console.factories import ARTICLES, FAQ, act, queue, text_of, titles
from tests.encyclopedia.factories import find_canonical
from tests.encyclopedia.test_sources import citing_article, library_draft
from tests.vault.factories import indexed_document, replace_text

KINDS = {
    "changed-sources": (citing_entry, find),
    "article-sources": (citing_article, find_canonical),
}


@pytest.fixture
def document(db):
    return policy()


def staff_with(*codenames):
    staff = UserFactory(is_staff=True)
    staff.user_permissions.set(Permission.objects.filter(codename__in=codenames))
    return signed_in(staff)


@pytest.mark.parametrize("slug", KINDS)
def test_the_queue_shows_the_difference_and_confirming_serves_it(console, user, document, slug):
    make, look_up = KINDS[slug]
    make(document)
    replace_text(document, CONTRADICTING)
    page = text_of(console.get(f"{FAQ}review/{slug}/"))
    assert all(part in page for part in ("<del>30 </del>", "<ins>14 </ins>", "Withheld"))
    act(console, slug, "confirm")
    assert "14 days" in look_up(user, QUESTION).citations[0]["excerpt"]
    assert titles(console, slug) == []


@pytest.mark.parametrize("slug", KINDS)
@pytest.mark.parametrize("action", ["drop", "retire"])
def test_an_entry_whose_document_is_gone_is_served_without_it_or_retired(
    console, user, document, slug, action
):
    make, look_up = KINDS[slug]
    make(document)
    delete_document(user_id=document.user_id, document_id=document.pk)
    [item] = queue(console, slug).values()
    assert item.hidden_actions == ["confirm"]
    assert "Its document is gone" in text_of(console.get(item.link[1]))
    act(console, slug, action)
    assert (bool(look_up(user, QUESTION)), titles(console, slug)) == (action == "drop", [])


def test_a_confirmation_that_has_no_new_text_drops_nothing(console, user, document):
    citing_entry(document)
    delete_document(user_id=document.user_id, document_id=document.pk)
    assert "no new text" in act(console, "changed-sources", "confirm")
    assert find(user, QUESTION) is None


def test_a_page_that_showed_older_text_confirms_nothing(console, user, document):
    citing_entry(document)
    replace_text(document, HARMLESS)
    [seen] = queue(console, "changed-sources")
    replace_text(document, CONTRADICTING)
    assert "already left the queue" in act(console, "changed-sources", "confirm", seen)
    assert find(user, QUESTION) is None


def test_an_editor_that_showed_older_text_leaves_it_withheld(console, user, document):
    editor = f"{FAQ}{citing_entry(document).pk}/change/"
    replace_text(document, HARMLESS)
    seen = console.get(editor).context["adminform"].form.initial["cited"]
    replace_text(document, CONTRADICTING)
    posted = {"question_text": QUESTION, "answer_text": ANSWER, "cited": seen}
    assert "It is withheld" in text_of(console.post(editor, posted, follow=True))
    assert (find(user, QUESTION), under_review().count()) == (None, 1)


def test_a_post_without_the_field_keeps_the_citations(console, user, document):
    entry, article = citing_entry(document), citing_article(document)
    posted = {"question_text": QUESTION, "answer_text": "A month [2]."}
    page = text_of(console.post(f"{FAQ}{entry.pk}/change/", posted, follow=True))
    assert "has [2], but cites no such passage" in page
    console.post(f"{ARTICLES}{article.pk}/change/", {"question": QUESTION, "answer": "A month."})
    hits = find(user, QUESTION), find_canonical(user, QUESTION)
    assert [(hit.answer[:7], len(hit.citations)) for hit in hits] == [("A month", 1)] * 2


@pytest.mark.parametrize("cited", ["x", "1,,2", "9" * 30, "123456", "\x00", "²"])
def test_bad_passage_ids_save_nothing(console, user, cited):
    posted = {"question_text": QUESTION, "answer_text": ANSWER, "cited": cited}
    assert console.post(f"{FAQ}add/", posted).context["errors"]
    assert find(user, QUESTION) is None
    assert console.post(f"{FAQ}sources/", dict.fromkeys(["cited", "add"], cited)).status_code == 200


def test_the_panel_finds_and_cites_libraries_only(console, user, document):
    own = indexed_document(user, "Diary", f"{RETURNS} Secret.")
    found = text_of(console.post(reverse("admin:cited_search"), {"words": "returned items"}))
    assert "Help centre" in found
    assert "Secret" not in found
    refused = text_of(console.post(f"{FAQ}sources/", {"add": own.chunks.get().pk}))
    assert "no longer in a library" in refused


def test_staff_who_may_not_view_libraries_see_none_of_their_text(document):
    entry = citing_entry(document)
    replace_text(document, CONTRADICTING)
    client = staff_with("view_faqentry", "change_faqentry")
    for path in ("review/changed-sources/", f"{entry.pk}/change/", f"test/?question={QUESTION}"):
        assert "warehouse" not in text_of(client.get(FAQ + path))
    assert client.post(f"{FAQ}sources/search/", {"words": "items"}).status_code == 403
    assert client.post(f"{FAQ}sources/", {"add": document.chunks.first().pk}).status_code == 403
    assert staff_with().post(f"{FAQ}sources/", {"cited": entry.passage_ids}).status_code == 403


def test_the_test_box_lists_and_history_tell_of_sources(console, user, worker):
    document = policy(readers=[user])
    entry, article = citing_entry(document), citing_article(document)
    assert "our warehouse" in text_of(console.get(f"{FAQ}test/", {"question": QUESTION}))
    replace_text(document, CONTRADICTING)
    worker.drain()
    page = text_of(console.get(f"{FAQ}test/", {"question": QUESTION}))
    assert "is withheld over a passage" in page
    assert page.count("The new text no longer has “30”") == 2
    for state, count in (("withheld", 1), ("served", 0)):
        assert console.get(FAQ, {"state": state}).context["cl"].result_count == count
    assert "withheld" in text_of(console.get(ARTICLES))
    for history in (f"{FAQ}{entry.pk}/history/", f"{ARTICLES}{article.pk}/history/"):
        assert "[1] Help centre: Policy" in text_of(console.get(history))


def test_a_library_draft_shows_its_passages_and_keeps_them_through_an_edit(console, user, document):
    editor = f"{ARTICLES}{library_draft(user, document)}/change/"
    for url in (f"{FAQ}review/drafts/", editor):
        assert "our warehouse" in text_of(console.get(url))
    console.post(editor, {"question": QUESTION, "answer": "Within 30 days [1].", "cited": ""})
    act(console, "drafts", "approve")
    hit = find_canonical(user, QUESTION)
    assert (hit.answer, hit.citations[0]["excerpt"]) == ("Within 30 days [1].", RETURNS)
