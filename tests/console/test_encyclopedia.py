import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from apps.answercache.lookup.explain import explain
from apps.chat.stages.look_up import tiers_by_priority
from apps.encyclopedia.models import Entry, Report
from tests.console.factories import ARTICLES, FAQ, OwnDraftFactory, act, text_of, titles

SKY = "Why is the sky blue?"


def served(domain=""):
    article = explain(SKY, domain, tiers_by_priority()).winner
    return article and (article.answer, article.needs_review)


def write(console, answer, entry=None, **fields):
    url = f"{ARTICLES}{entry.pk}/change/" if entry else f"{ARTICLES}add/"
    return text_of(console.post(url, {"question": SKY, "answer": answer, **fields}, follow=True))


def test_staff_write_correct_roll_back_and_retire(console):
    write(console, "Scattering.", publish="on", reference_lines="Optics, chapter 4")
    entry = Entry.objects.get()
    assert "Optics, chapter 4" in text_of(console.get(f"{ARTICLES}{entry.pk}/change/"))
    write(console, "Oceans.", entry)
    assert "Oceans." in text_of(console.get(f"{FAQ}test/", {"question": SKY}))

    assert "<ins>Oceans.</ins>" in text_of(console.get(f"{ARTICLES}{entry.pk}/history/"))
    console.post(f"{ARTICLES}{entry.pk}/history/{entry.history.last().pk}/")
    assert served() == ("Scattering.", False)

    console.post(f"{ARTICLES}{entry.pk}/decide/", {"decision": "retire"})
    assert served() is None


def test_a_second_entry_on_a_topic_comes_back_as_typed(console):
    write(console, "Scattering.")

    assert "Typed with care." in write(console, "Typed with care.")
    assert Entry.objects.count() == 1
    assert served() is None


@pytest.mark.parametrize(
    ("action", "expected"),
    [("approve", ("Scattering.", False)), ("share", ("Scattering.", True)), ("reject", None)],
)
def test_an_offered_draft_is_decided_in_one_step(console, user, action, expected):
    OwnDraftFactory(owner=user, answer="Scattering.", is_offered=True)

    act(console, "drafts", action)

    assert served() == expected


def test_a_report_is_queued_until_staff_settle_it(console, user):
    write(console, "Scattering.", publish="on")
    Report.objects.create(entry=Entry.objects.get(), user=user, comment="Not at night.")
    assert titles(console, "reported") == [SKY]

    act(console, "reported", "dismiss")

    assert titles(console, "reported") == []


def test_a_file_is_imported_whole_or_not_at_all(console):
    def upload(text):
        file = SimpleUploadedFile("topics.csv", f"question,answer,domain\n{text}".encode())
        return text_of(console.post(f"{ARTICLES}import/", {"file": file}, follow=True))

    upload(f"{SKY},Scattering.,physics\nWhy?,,")
    assert not Entry.objects.exists()

    assert "1 created" in upload(f"{SKY},Scattering.,physics")
    assert served("physics") == ("Scattering.", False)
