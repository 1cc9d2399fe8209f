import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from apps.answercache.models import FaqFit, Phrasing, Revision
from apps.console.tasks import find_candidates
from apps.core.versions import read_versions
from tests.accounts.factories import UserFactory
from tests.answercache.factories import EXPORT, EXPORT_REWORDED
from tests.answercache.faq.factories import live_contents, saved_entry
from tests.console.conftest import signed_in
from tests.console.factories import FAQ, asked_by, text_of

PARKING = "Is there <b>parking</b> for bicycles?"


def stored():
    counts = [model.objects.count() for model in (FaqFit, Phrasing, Revision)]
    return live_contents(), read_versions(None), counts


def test_an_edit_is_shown_and_not_written(console):
    entry = saved_entry(EXPORT, "Use the menu.", category="Data", phrasings=(PARKING,))
    before = stored()
    form = {"question_text": EXPORT, "answer_text": "Use the <i>bar.", "phrasing_lines": ""}

    page = text_of(console.post(f"{FAQ}{entry.pk}/changes/", form))

    assert "1 stops hitting" in page
    assert "<del>menu.</del>" in page
    assert "<ins>&lt;i&gt;bar.</ins>" in page
    assert "Emptied" in page
    assert "<b>" not in page
    assert "Category" not in page
    assert stored() == before


def test_only_wordings_that_three_users_asked_are_shown(console):
    users, rare = UserFactory.create_batch(3), "How could I export my notes?"
    asked_by(users, EXPORT_REWORDED)
    asked_by(users[:2], rare)
    find_candidates()
    entry = saved_entry(EXPORT)

    page = text_of(console.get(f"{FAQ}{entry.pk}/delete/changes/"))

    assert EXPORT_REWORDED in page
    assert rare not in page


@pytest.mark.parametrize("question", ["When are you open?", EXPORT.lower(), "", "???"])
def test_a_harmless_or_refused_entry_has_nothing_to_show(console, question):
    saved_entry(EXPORT)

    reply = console.post(f"{FAQ}changes/", {"question_text": question, "answer_text": "Yes."})

    assert reply.status_code == 204


def test_an_import_shows_what_it_overwrites_and_what_it_retires(console):
    saved_entry(EXPORT, "Use the menu.", category="Data")
    saved_entry("When are you open?")
    before = stored()
    file = SimpleUploadedFile("faq.csv", f"question,answer,category\n{EXPORT},Ask us.,\n".encode())

    reply = console.post(f"{FAQ}import/", {"file": file, "dry_run": "true", "replace": "on"})

    assert [move.wording for move in reply.context["moves"]] == ["When are you open?"]
    for expected in ("<del>Use the menu.</del>", "<ins>Ask us.</ins>", "<del>Data</del>"):
        assert expected in text_of(reply)
    assert stored() == before


def test_previews_need_the_permission_to_save(db):
    entry, staff = saved_entry(EXPORT), signed_in(UserFactory(is_staff=True))

    for page in ("changes/", f"{entry.pk}/changes/", f"{entry.pk}/delete/changes/"):
        assert staff.post(FAQ + page).status_code == 403
