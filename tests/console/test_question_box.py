from dataclasses import replace

import pytest

from apps.answercache.faq import services
from apps.answercache.faq.selectors import load_one
from tests.answercache.factories import EXPORT, EXPORT_REWORDED, cached
from tests.answercache.faq.factories import answer_to, saved_entry, stamp
from tests.console.factories import FAQ, text_of

OPEN, PARKING = "When are you open?", "Is there parking for bicycles?"


def ask(console, question):
    return console.get(f"{FAQ}test/", {"question": question})


def teach(console, entry, question, role="phrasing"):
    form = {"entry": entry.pk, "question": question, "as": role}
    return console.post(f"{FAQ}test/teach/", form, follow=True)


def undo(console, page):
    form = {"token": page.context["last"]["token"]}
    return text_of(console.post(f"{FAQ}test/undo/", form, follow=True))


def edit(entry, **fields):
    content = replace(load_one(entry.pk).content, **fields)
    services.update_entry(entry_id=entry.pk, content=content, stamp=stamp())


@pytest.mark.parametrize("question", [EXPORT, EXPORT_REWORDED])
def test_it_finds_entries_that_are_not_served(console, question):
    entry = saved_entry(EXPORT, "")
    saved_entry(OPEN, "")
    page = ask(console, question)
    assert "awaits an answer" in text_of(page)
    assert [each.entry.pk for each in page.context["trial"].obstacles.unserved] == [entry.pk]

    services.retire_entries(entry_ids=[entry.pk], stamp=stamp())

    page = text_of(ask(console, question))
    assert "until it is restored" in page
    assert f"{FAQ}{entry.pk}/change/" in page


@pytest.mark.parametrize("question", ["How can I import my notes?", "How do I import my notes?"])
def test_it_names_the_counter_example(console, question):
    saved_entry(EXPORT, counter_examples=("How can I import my notes?",))

    assert "“How can I import my notes?” keeps this question" in text_of(ask(console, question))
    assert "keeps this question" not in text_of(ask(console, EXPORT_REWORDED))


def test_it_names_the_entries_of_a_clash(console):
    entries = [saved_entry(question, phrasings=(PARKING,)) for question in (EXPORT, OPEN)]

    page = ask(console, PARKING)

    assert f"share the wording “{PARKING}”" in text_of(page)
    clash = page.context["trial"].obstacles.clash
    assert [each.entry.pk for each in clash] == [entry.pk for entry in entries]
    assert "share the wording" not in text_of(ask(console, OPEN))


def test_any_entry_is_taught_and_undoing_keeps_a_colleagues_edit(console, user):
    entry = saved_entry(EXPORT, "Use the menu.")
    page = teach(console, entry, PARKING)
    assert answer_to(user, PARKING) == "Use the menu."
    edit(entry, answer="Theirs.", phrasings=(PARKING, "Download?"))

    assert "Undone." in undo(console, page)

    content = load_one(entry.pk).content
    assert (content.answer, content.phrasings) == ("Theirs.", ("Download?",))


def test_a_wording_moves_between_the_lists_and_back(console, user):
    entry = saved_entry(EXPORT, phrasings=(PARKING,))
    before = load_one(entry.pk).content

    page = teach(console, entry, PARKING, "counter")
    assert answer_to(user, PARKING) is None
    undo(console, page)

    assert load_one(entry.pk).content == before


def test_undo_leaves_a_wording_that_a_colleague_has_moved(console):
    entry = saved_entry(EXPORT)
    page = teach(console, entry, PARKING)
    edit(entry, phrasings=(), counter_examples=(PARKING,))

    assert "nothing was undone" in undo(console, page)
    assert load_one(entry.pk).content.counter_examples == (PARKING,)


def test_only_the_last_real_teaching_can_be_undone(console):
    entry = saved_entry(EXPORT, phrasings=("Download?",))
    assert teach(console, entry, "download").context["last"] is None
    earlier = teach(console, entry, PARKING)
    teach(console, entry, OPEN)

    assert "no longer the last" in undo(console, earlier)
    assert load_one(entry.pk).content.phrasings == ("Download?", PARKING, OPEN)


def test_teaching_refuses_bad_input_and_private_entries(console, user):
    entry, private = saved_entry(EXPORT), cached(user, "What is my rent?", "800.")

    assert "is empty" in text_of(teach(console, entry, " "))
    assert "both a wording" in text_of(teach(console, entry, EXPORT, "counter"))
    assert "no such FAQ entry" in text_of(teach(console, private, OPEN))
    assert "Choose an entry." in text_of(console.post(f"{FAQ}test/teach/", follow=True))
