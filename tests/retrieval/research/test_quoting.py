from uuid import uuid4

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.retrieval.research.quoting import quotes_in
from apps.retrieval.types import Passage


def quotable(text):
    return [quote.text for quote in quotes_in(Passage(1, uuid4(), "Lease", None, text))]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Dr. J. Lee paid 3.50 euros. She left!", ["Dr. J. Lee paid 3.50 euros.", "She left!"]),
        ("A line that was\nwrapped. Next.", ["A line that was\nwrapped.", "Next."]),
        ("wifi: heron\ndoor code: 4471", ["wifi: heron", "door code: 4471"]),
        ("# Pets\n\nCats are fine. Dogs are not.", ["# Pets\n\nCats are fine.", "Dogs are not."]),
        ("a: Ltd. One | b: 2\na: x | b: 3", ["a: Ltd. One | b: 2", "a: x | b: 3"]),
        ("a | b\na: 1 | b: 2", ["a: 1 | b: 2"]),
        ("a | b\nb: 2", ["b: 2"]),
        ("tea | 3\nmilk | 4", ["tea | 3", "milk | 4"]),
        ("押金八百元。租金每月支付。", ["押金八百元。", "租金每月支付。"]),
    ],
)
def test_passages_are_cut_where_a_reader_would(text, expected):
    assert quotable(text) == expected


@given(st.lists(st.sampled_from(["Word", "and", ". ", "\n", " ", " | ", "?", "。", "x" * 300])))
def test_cutting_loses_no_word_and_repeats_none(pieces):
    text = "".join(pieces)
    kept = quotable(text)
    assert list(filter(str.isalnum, "".join(kept))) == list(filter(str.isalnum, text))
    assert all(len(piece) <= 500 for piece in kept)
