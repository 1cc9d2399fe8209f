"""The check of an answer against an edit of its source."""

from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.encyclopedia.integrity.changes import compare
from apps.providers import registry
from benchmarks.source_changes.edits import read_edits

STEPS = "Turn off the power. Open the cover. Parts are sold in the shop."


def test_no_contradicting_edit_of_the_tuning_set_passes_and_most_harmless_ones_do():
    held = [(edit, compare(**edit.texts).holds) for edit in read_edits("tuning")]
    assert [edit.change for edit, holds in held if holds and edit.is_contradicting] == []
    harmless = [holds for edit, holds in held if not edit.is_contradicting]
    assert sum(harmless) >= 0.8 * len(harmless)


@pytest.mark.parametrize(
    ("new", "finding"),
    [
        ("**Turn off** the power!\n\nOpen the cover. Parts are sold in the shop.", "holds"),
        ("Open the cover. Turn off the power. Parts are sold in the shop.", "unclear"),
        ("Open the cover. Parts are sold in the shop.", "contradicted"),
        ("", "contradicted"),
    ],
)
def test_markup_is_no_change_but_order_and_a_dropped_step_are(new, finding):
    asked = {"question": "How do I start?", "answer": "Turn off the power, and open the cover."}
    assert compare(**asked, old=STEPS, new=new).finding == finding


@pytest.mark.parametrize(
    ("quantity", "new", "holds"),
    [
        ("14 days", "14 weeks", False),
        ("14 days", "14 working days", False),
        ("6 months", "6 years", False),
        ("48 hours", "48 minutes", False),
        ("14 days", "14 days at most", True),
    ],
)
def test_a_figure_keeps_its_unit_whatever_the_verifier_reads(monkeypatch, quantity, new, holds):
    agrees = SimpleNamespace(entailment=1.0, contradiction=0.0)
    credulous = SimpleNamespace(both_ways=lambda *_: (agrees, agrees))
    monkeypatch.setattr(registry, "verifier", lambda: credulous)
    old = f"We hold a parcel at the depot for {quantity}."
    asked = {"question": "How long is a parcel held?", "answer": f"It is held for {quantity}."}
    assert compare(**asked, old=old, new=old.replace(quantity, new)).holds is holds


def test_another_language_is_not_cleared_without_a_judge():
    old = "Die Rückgabe ist innerhalb von 30 Tagen möglich, wenn die Ware nicht benutzt wurde."
    asked = {"question": "Wie lange?", "answer": "Sie können die Ware 30 Tage lang zurückgeben."}
    assert compare(**asked, old=old, new=old.replace("möglich", "verboten")).finding == "unclear"
    assert compare(**asked, old=old, new=old.replace("30", "14")).finding == "contradicted"


@given(st.lists(st.integers(0, 10**6), min_size=2, max_size=2, unique=True))
def test_a_changed_figure_of_the_answer_always_contradicts(figures):
    old, new = (f"The fee is {figure} euros." for figure in figures)
    found = compare(question="What is the fee?", answer=f"{figures[0]} euros", old=old, new=new)
    assert found.finding == "contradicted"
