"""An action is done whole or not at all, and the page says what came of it."""

import pytest
from django.contrib.admin.models import LogEntry

from apps.answercache.faq import services
from apps.answercache.faq.selectors import live_entries
from apps.answercache.models import Phrasing, PhrasingKind
from apps.encyclopedia import services as encyclopedia
from apps.encyclopedia.models import Entry, Status
from tests.answercache.factories import EXPORT, cached
from tests.answercache.faq.factories import saved_entry, stamp
from tests.console.factories import ARTICLES, FAQ, said, text_of
from tests.encyclopedia.factories import act, canonical, find_canonical, offered


def on_list(client, url, action, entries, **more):
    chosen = {"action": action, "_selected_action": [entry.pk for entry in entries], **more}
    return said(client.post(url, chosen, follow=True))


def opened(client, url):
    """What the editor's guard would send back."""
    return {"based_on": client.get(url).context["adminform"].form["based_on"].value()}


def test_a_new_entry_is_confirmed_and_logged_by_its_question(console):
    typed = {"question_text": EXPORT, "answer_text": "Use the menu."}

    assert EXPORT in said(console.post(f"{FAQ}add/", typed, follow=True))
    assert LogEntry.objects.get().object_repr == EXPORT


def test_entries_are_restored_all_together_or_not_at_all(console, settings):
    entries = [saved_entry(f"What is plan {number}?") for number in range(4)]
    assert on_list(console, FAQ, "retire", entries) == "Retired 4 entries."

    settings.CACHE_GLOBAL_LIMIT = 3
    assert "Nothing was restored" in on_list(console, FAQ, "restore", entries)
    assert live_entries().count() == 0

    settings.CACHE_GLOBAL_LIMIT = 200
    for taken in (entries[0], entries[-1]):
        twin = saved_entry(taken.question_text)
        assert "already has this question" in on_list(console, FAQ, "restore", entries)
        assert list(live_entries()) == [twin]
        services.retire_entries(entry_ids=[twin.pk], stamp=stamp())

    assert on_list(console, FAQ, "restore", entries[:1]) == "Restored 1 entry."
    assert on_list(console, FAQ, "restore", entries) == "Restored 3 entries."
    assert "Nothing changed" in on_list(console, FAQ, "restore", entries)


def test_encyclopedia_entries_are_approved_all_together_or_not_at_all(console):
    superseded = act(encyclopedia.retire, canonical().pk)
    canonical()
    held = canonical("What is escrow?", publish=False)

    assert "already has an entry" in on_list(console, ARTICLES, "approve", [held, superseded])
    assert Entry.objects.get(pk=held.pk).status == Status.DRAFT
    assert on_list(console, ARTICLES, "approve", [held]) == "Approved 1 entry."


@pytest.mark.parametrize(
    ("url", "make", "fields"),
    [
        (FAQ, saved_entry, ("question_text", "answer_text")),
        (ARTICLES, canonical, ("question", "answer")),
    ],
)
def test_an_editor_shows_a_colleagues_edit_but_takes_its_own_twice(
    console, root, url, make, fields
):
    entry = make(EXPORT, "First.")
    editor, (question, answer) = f"{url}{entry.pk}/change/", fields
    form = {question: EXPORT, **opened(console, editor)}
    assert [root.post(editor, form | {answer: "Theirs."}).status_code for _ in "12"] == [302, 302]

    page = text_of(refused := console.post(editor, form | {answer: "Mine."}))

    assert all(it in page for it in ("root ·", "<del>First.</del><ins>Theirs.</ins>", "Mine."))
    entry.refresh_from_db()
    assert getattr(entry, answer) == "Theirs."

    form["based_on"] = refused.context["adminform"].form["based_on"].value()
    console.post(editor, form | {answer: "Mine."})
    entry.refresh_from_db()
    assert getattr(entry, answer) == "Mine."


def test_a_users_draft_replaces_a_canonical_entry_only_when_approved(console, user, other_user):
    canonical(answer="Canonical.")
    draft = Entry.objects.get(pk=offered(user, answer="Drafted."))
    assert "would replace an entry" in on_list(console, ARTICLES, "approve", [draft])
    editor = f"{ARTICLES}{draft.pk}/change/"
    form = {"question": EXPORT, "answer": "Corrected.", **opened(console, editor)}
    assert "Approve and replace" in text_of(console.get(editor))

    page = text_of(console.post(editor, form))
    assert "nothing was saved" in page
    assert "Corrected." in page
    assert find_canonical(other_user).answer == "Canonical."

    console.post(editor, form | {"decision": "approve"})
    assert find_canonical(other_user).answer == "Corrected."


def test_the_list_does_not_approve_an_edit_made_since_it_was_opened(console, user):
    def approval():
        seen = console.get(ARTICLES).context["action_form"]["based_on"].value()
        return lambda: on_list(console, ARTICLES, "approve", [draft], based_on=seen)

    draft = canonical(publish=False)
    approve = approval()
    canonical(answer="Half written.", entry_id=draft.pk, publish=False)

    assert "changed after you opened" in approve()
    assert find_canonical(user) is None
    assert approval()() == "Approved 1 entry."


def test_a_correction_comes_back_if_a_colleague_has_decided_the_draft(console, user):
    draft_id = offered(user)
    editor = f"{ARTICLES}{draft_id}/change/"
    form = {"question": EXPORT, "answer": "Corrected.", **opened(console, editor)}
    act(encyclopedia.reject, draft_id)

    page = text_of(console.post(editor, form | {"decision": "approve"}, follow=True))

    assert all(it in page for it in ("nothing was saved", "Corrected."))
    assert not Entry.objects.filter(owner=None).exists()


def test_saving_a_retired_entry_says_that_it_is_not_served(console):
    entry = saved_entry(EXPORT)
    services.retire_entries(entry_ids=[entry.pk], stamp=stamp())
    form = {"question_text": EXPORT, "answer_text": "Mended."}

    assert "is retired" in said(console.post(f"{FAQ}{entry.pk}/change/", form, follow=True))


def test_a_draft_that_is_given_another_question_leaves_the_canonical_entry_alone(console, user):
    entry = canonical(answer="Canonical.")
    editor = f"{ARTICLES}{offered(user)}/change/"

    saved = console.post(editor, {"question": "What is escrow?", "answer": "A."}, follow=True)

    assert "served to nobody until it is approved" in said(saved)
    assert find_canonical(user).article_id == entry.pk


def test_an_entry_says_who_is_really_served_it(console, user):
    entry = canonical(publish=False)

    def decide(decision):
        url = f"{ARTICLES}{entry.pk}/decide/"
        return said(console.post(url, {"decision": decision}, follow=True))

    def is_shown(audience):
        pages = (ARTICLES, f"{ARTICLES}{entry.pk}/change/")
        return all(f">{audience}" in text_of(console.get(url)) for url in pages)

    assert "served to users who have no cached answer" in decide("share")
    assert decide("approve") == "Approved. It is served to everyone."
    assert is_shown("Everyone<")
    cached(user, EXPORT)
    assert is_shown("Users who have no cached answer")
    saved_entry("Where is the download?", phrasings=(EXPORT,))
    assert is_shown("Nobody who asks this, since the FAQ entry “Where is the download?”")


def test_the_list_is_searched_by_staffs_phrasings_and_never_by_users(console, user):
    entry = saved_entry(EXPORT, phrasings=("Where is the download?", "Can I download all?"))
    saved_entry("When are you open?")
    Phrasing.of("export my diary", None, "", entry=entry, user=user, kind=PhrasingKind.ALIAS).save()

    def found(words):
        rows = console.get(FAQ, {"q": words}).context["cl"].result_list
        return [(row.pk, row.phrasing_count) for row in rows]

    assert found("download") == found("notes download") == [(entry.pk, 2)]
    assert found("diary") == []


def test_the_preview_breaks_lines_as_the_chat_does(console):
    assert "One<br" in text_of(console.post(f"{FAQ}preview/", {"text": "One\nTwo"}))
