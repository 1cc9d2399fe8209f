import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.formats.documents.types import Block, Unreadable
from apps.formats.documents.writing import grids, scripts
from apps.formats.documents.writing.lists import Count, Level
from apps.formats.documents.writing.numerals import Letters, numeral
from apps.formats.documents.writing.scripts import Script


@given(
    st.lists(st.integers(0, 999).map(str), min_size=2, max_size=3), st.permutations(list(Script))
)
def test_digits_at_different_heights_never_fuse(numbers, heights):
    assert re.findall(r"\d+", scripts.joined(zip(numbers, heights, strict=False))) == numbers


@given(st.lists(st.integers(1, 4), max_size=30))
def test_no_two_clauses_share_a_number(depths):
    levels = {it: Level(".".join(f"%{at + 1}" for at in range(it))) for it in range(1, 5)}
    count = Count()
    numbers = [tuple(map(int, count.label(levels, depth).split("."))) for depth in depths]
    assert numbers == sorted(set(numbers))


def test_numerals():
    assert [numeral(28, style) for style in ("1", "a", "I")] == ["28", "ab", "XXVIII"]
    assert numeral(28, "A", Letters.DOUBLED) == "BB"
    assert numeral(10**9, "i") == "1000000000"


@given(st.lists(st.lists(st.tuples(st.integers(-1, 4), st.integers(1, 4)), max_size=4), max_size=5))
def test_every_cell_begins_in_its_own_row_and_order(spans):
    rows = [[grids.Cell(width=width, height=height) for width, height in row] for row in spans]
    for cells, placed in zip(rows, grids.placed(rows), strict=True):
        assert [cell for cell in dict.fromkeys(placed) if cell in cells] == cells


def test_huge_spans_are_refused_before_they_are_laid_out():
    with pytest.raises(Unreadable, match="cells"):
        grids.placed([[grids.Cell(width=10**9)] * 50] * 2000)


def test_a_long_text_merged_down_many_rows_is_refused():
    rows = [
        [grids.Cell([Block(f"{at:050}")], joins_above=True), grids.Cell([Block("b")])]
        for at in range(3000)
    ]
    with pytest.raises(Unreadable, match="characters"):
        grids.table_of(grids.placed(rows), 1)
