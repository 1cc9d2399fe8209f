from dataclasses import replace

import pytest

from apps.answercache.faq import preview, trial
from apps.answercache.faq.content import Content
from apps.answercache.faq.preview import preview_change
from apps.answercache.faq.selectors import load_one
from apps.answercache.faq.writing import Edit
from apps.providers import registry
from apps.providers.query import Query
from apps.providers.types import ModelError
from tests.answercache.factories import EXPORT, EXPORT_REWORDED
from tests.answercache.faq.factories import saved_entry

pytestmark = pytest.mark.usefixtures("db")

OPEN, PARKING = "When are you open?", "Is there parking for bicycles?"


def edited(entry, **fields):
    saved = load_one(entry.pk)
    return Edit(replace(saved.content, **fields), saved)


def moves(*edits, asked=(), **options):
    found = preview_change(edits, asked=list(map(Query, asked)), **options)
    assert found.unchecked == 0
    return {
        move.wording: tuple(side and side.question for side in (move.before, move.after))
        for move in found.moves
    }


def test_a_removed_phrasing_stops_hitting_unless_the_matcher_serves_it():
    entry = saved_entry(EXPORT, phrasings=(EXPORT_REWORDED, PARKING))

    assert moves(edited(entry, phrasings=())) == {PARKING: (EXPORT, None)}


def test_a_question_takes_a_phrasing_from_another_entry():
    saved_entry(OPEN, phrasings=(PARKING,))

    assert moves(Edit(Content(PARKING, "Yes."))) == {PARKING: (OPEN, PARKING)}


def test_a_shared_phrasing_is_left_to_the_matcher(monkeypatch):
    saved_entry(OPEN, phrasings=(PARKING,))
    monkeypatch.setattr(preview, "MOST_MATCHED", 0)

    found = preview_change([Edit(Content(EXPORT, "Yes.", phrasings=(PARKING,)))])

    assert found.unchecked == 2


def test_users_wordings_stop_with_a_counter_example_and_start_with_an_entry():
    entry = saved_entry(EXPORT)
    edits = edited(entry, counter_examples=(EXPORT_REWORDED,)), Edit(Content(OPEN, "Always."))

    assert moves(*edits, asked=[OPEN, EXPORT_REWORDED, PARKING]) == {
        EXPORT_REWORDED: (EXPORT, None),
        OPEN: (None, OPEN),
    }


def test_retiring_or_emptying_the_answer_stops_every_wording():
    entry = saved_entry(EXPORT, phrasings=(PARKING,))
    stopped = {EXPORT: (EXPORT, None), PARKING: (EXPORT, None)}

    assert moves(retiring=[load_one(entry.pk)]) == stopped
    assert moves(edited(entry, answer="")) == stopped


def test_fields_are_told_apart_and_need_no_fit(monkeypatch):
    entry = saved_entry(EXPORT, "Old.", category="Data")
    monkeypatch.setattr(trial, "index_of", pytest.fail)

    (change,) = preview_change([edited(entry, answer="New.", category="", is_pinned=True)]).entries

    assert [(each.name, each.is_overwritten, each.is_emptied) for each in change.fields] == [
        ("answer", True, False),
        ("category", True, True),
        ("is_pinned", False, False),
    ]


def test_wordings_near_the_change_go_first_and_the_rest_are_counted(monkeypatch):
    saved_entry(OPEN)
    entry = saved_entry(EXPORT)
    monkeypatch.setattr(preview, "MOST_MATCHED", 2)
    asked = list(map(Query, [PARKING, "Who wrote Emma?", EXPORT_REWORDED]))

    found = preview_change([], retiring=[load_one(entry.pk)], asked=asked)

    assert {move.wording for move in found.moves} == {EXPORT, EXPORT_REWORDED}
    assert found.unchecked == 2


def test_with_the_embedder_down_a_wording_is_unchecked_and_not_lost(monkeypatch):
    entry = saved_entry(EXPORT, phrasings=(EXPORT_REWORDED,))

    def fail(*args, **kwargs):
        raise ModelError("Down.")

    monkeypatch.setattr(type(registry.embedder()), "embed", fail)
    found = preview_change([edited(entry, phrasings=())])

    assert (found.moves, found.unchecked) == ([], 1)
