import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.formats.documents.tabular import render_cells

YEARS = "Region: North | 2024 Sales: 110 | 2024 Costs: 70 | 2025 Sales: 130 | 2025 Costs: 80"


def rendered(source, header_rows=None):
    return render_cells([row.split(",") for row in source.split(";")], header_rows).splitlines()


def test_stated_headers_label_even_a_short_table_of_two_columns():
    assert rendered("City,Fee;Utrecht,90", 1) == ["City | Fee", "City: Utrecht | Fee: 90"]
    assert rendered("City,Fee;Utrecht,90")[-1] == "Utrecht | 90"


def test_a_table_may_be_stated_to_have_no_headers():
    assert rendered("Ann,Oslo,red;Bo,Rome,blue", 0) == ["Ann | Oslo | red", "Bo | Rome | blue"]


@pytest.mark.parametrize("header_rows", [None, 2])
@pytest.mark.parametrize(
    "headers",
    [
        "Region,2024,2024,2025,2025;Region,Sales,Costs,Sales,Costs",
        ",2024,2024,2025,2025;Region,Sales,Costs,Sales,Costs",
        "Region,2024,,2025,;,Sales,Costs,Sales,Costs",
    ],
)
def test_stacked_headers_combine(headers, header_rows):
    assert rendered(f"{headers};North,110,70,130,80", header_rows) == [
        "Region | 2024 Sales | 2024 Costs | 2025 Sales | 2025 Costs",
        YEARS,
    ]


@pytest.mark.parametrize("header_rows", [None, 1, 2])
def test_a_cell_across_the_table_is_a_title_and_no_header(header_rows):
    source = "Fees,Fees,Fees;City,Day,Week;West,West,West;Utrecht,9,40"
    assert rendered(source, header_rows) == [
        "Fees",
        "City | Day | Week",
        "West",
        "City: Utrecht | Day: 9 | Week: 40",
    ]


def test_columns_that_share_a_name_do_not_make_the_first_row_a_header():
    lines = rendered("Team,Member,Member;Reds,Ann,Bo;Blues,Cy,Di")
    assert lines[1] == "Team: Reds | Member: Ann | Member: Bo"


def test_a_row_with_gaps_above_the_headers_labels_nothing():
    lines = rendered("Details,,Values;Team,City,Cups;Reds,Oslo,1")
    assert lines[-1] == "Team: Reds | City: Oslo | Cups: 1"


@given(
    st.lists(st.lists(st.sampled_from(["", "Tea", "Cups", "2024", "7"]), max_size=5), max_size=7),
    st.none() | st.integers(0, 8),
)
def test_no_text_is_lost(grid, header_rows):
    text = render_cells(grid, header_rows)
    assert all(cell in text for row in grid for cell in row)
