"""An FAQ that lives in a file."""

import io
import json

import pytest
from django.core.management import CommandError, call_command

from apps.answercache.faq import services
from apps.answercache.faq.content import Content
from apps.answercache.models import FaqEntry, Revision
from apps.core.errors import Invalid
from tests.answercache.faq.factories import answer_to, live_contents, saved_entry, stamp

REFUNDS = {"key": "refunds", "question": "How do refunds work?", "answer": "Within 30 days."}
HOURS = {"key": "hours", "question": "When are you open?", "answer": "From nine to five."}
REWORDED = {**REFUNDS, "question": "Can I get my money back?"}


def exported(*arguments):
    output = io.StringIO()
    call_command("export_faq", *arguments, stdout=output)
    return output.getvalue()


def test_rewording_keeps_the_entry_its_history_and_its_hits(seed, user):
    seed([REFUNDS])
    FaqEntry.objects.update(hit_count=7)

    assert "1 updated." in seed([REWORDED], "--replace")

    entry = FaqEntry.objects.get()
    assert (entry.hit_count, entry.revisions.count()) == (7, 2)
    assert answer_to(user, REWORDED["question"]) == REFUNDS["answer"]


def test_an_entry_takes_a_key_keeps_it_and_can_change_it(seed):
    entry = saved_entry(REFUNDS["question"])

    assert "1 updated" in seed([REFUNDS])
    assert "1 unchanged" in seed([{**REFUNDS, "key": ""}])
    assert "changes from “refunds” to “money”" in seed([{**REFUNDS, "key": "money"}])
    assert FaqEntry.objects.get(key="money") == entry


def test_two_entries_swap_questions(seed, user):
    seed([REFUNDS, HOURS])
    swapped = [
        {**REFUNDS, "question": HOURS["question"]},
        {**HOURS, "question": REFUNDS["question"]},
    ]

    assert "2 updated" in seed(swapped)
    assert answer_to(user, HOURS["question"]) == REFUNDS["answer"]


def test_a_new_entry_takes_the_question_that_another_gives_up(seed, user):
    seed([REFUNDS])

    assert "1 created, 1 updated" in seed([{**REFUNDS, "key": "", "answer": "New."}, REWORDED])
    assert answer_to(user, REFUNDS["question"]) == "New."


def test_a_retired_entry_is_restored_by_its_key(seed):
    seed([REFUNDS])
    seed([HOURS], "--replace")

    assert "1 restored" in seed([REWORDED])
    assert FaqEntry.objects.count() == 2


def test_a_question_that_another_entry_holds_is_refused_unless_that_one_is_retired(seed):
    seed([REFUNDS, HOURS])
    rows = [{**REFUNDS, "question": HOURS["question"]}]

    with pytest.raises(CommandError, match="Row 1: Another entry, which the file lacks"):
        seed(rows)
    assert "1 updated, 1 retired" in seed(rows, "--replace")
    assert live_contents()[HOURS["question"]].key == "refunds"


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (REWORDED, "Row 2: Row 1 has the key “refunds” with another question"),
        ({**REFUNDS, "key": "money"}, "Row 2: Row 1 has the same question with another key"),
        ({**HOURS, "key": "k" * 101}, "Row 2: The key field has 101 characters"),
    ],
)
def test_bad_keys_write_nothing(seed, second, message):
    with pytest.raises(CommandError, match=message):
        seed([REFUNDS, second])
    assert not FaqEntry.objects.exists()


def test_staff_cannot_reuse_a_key(db):
    services.retire_entries(entry_ids=[saved_entry("Why?", key="why").pk], stamp=stamp())
    with pytest.raises(Invalid, match=r"retired entry “Why.” already has this key"):
        saved_entry("How?", key="why")


def test_rolling_back_to_a_revision_with_no_key_keeps_the_key(seed):
    saved_entry(REFUNDS["question"], "Old.")
    revision = Revision.objects.get()
    del revision.content["key"]
    seed([REFUNDS])

    services.roll_back(revision=revision, stamp=stamp())

    assert list(live_contents().values()) == [Content(REFUNDS["question"], "Old.", key="refunds")]


def test_rewording_changes_one_line_of_the_export(seed):
    seed([REFUNDS, HOURS])
    before = exported()
    seed([{**HOURS, "question": "Are you open?"}])

    assert [item["key"] for item in json.loads(before)] == ["hours", "refunds"]
    assert exported() == before.replace(HOURS["question"], "Are you open?")


@pytest.mark.parametrize("name", ["faq.json", "faq.CSV", "faq.xlsx"])
def test_an_exported_file_imports_unchanged(db, tmp_path, name):
    saved_entry("Bold?", "<b>Like this</b>", key="007")
    output = io.StringIO()

    exported(tmp_path / name)
    call_command("seed_global_cache", tmp_path / name, stdout=output)

    assert "1 unchanged" in output.getvalue()


@pytest.mark.parametrize(("name", "message"), [("a.pdf", "format"), ("no/a.csv", "Cannot write")])
def test_a_bad_export_path_is_named(db, tmp_path, name, message):
    with pytest.raises(CommandError, match=message):
        exported(tmp_path / name)
