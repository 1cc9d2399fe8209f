import random

import pytest

from apps.formats.documents.types import Kind
from tests.formats.documents.pdf_files import document, line, read, table, text

HEADERS = ["Date", "Details", "Paid out", "Paid in"]
ROWS = [["3 May", "Bakery", "12.40", ""], ["4 May", "J. Okoro", "", "300.00"]]
XS = [60, 130, 330, 430]
OKORO = "Date: 4 May | Details: J. Okoro | Paid in: 300.00"


def rows_of(*pages):
    tables = [it for it in read(document(*pages)).blocks if it.kind == Kind.TABLE]
    return [row for it in tables for row in it.text.split("\n")[1:]]


def labelled(row):
    return " | ".join(f"{name}: {cell}" for name, cell in zip(HEADERS, row, strict=True) if cell)


def grid(xs, ys):
    upright = (line(x, ys[0], x, ys[-1]) for x in xs)
    return "".join([*upright, *(line(xs[0], y, xs[-1], y) for y in ys)])


@pytest.mark.parametrize("seed", range(40))
def test_every_figure_of_a_statement_stays_under_its_header(seed):
    rng = random.Random(seed)
    xs, step = rng.choice([XS, [60, 130, -400, -500]]), rng.choice([12, 16, 24])
    rows = []
    for day in range(1, rng.randint(4, 20)):
        amounts = rng.sample(["", f"{rng.uniform(1, 10 ** rng.randint(1, 4)):,.2f}"], 2)
        rows.append([f"{day} May", rng.choice(["Rent", "Corner shop", "Gas and water"]), *amounts])
    cut = rng.randint(2, len(rows))
    pages = [[HEADERS, *rows[:cut]], [HEADERS] * rng.randint(0, 1) + rows[cut:]]
    drawn = [table(it, xs, step=step, font="C") for it in pages[: 1 + (cut < len(rows))]]
    if rng.random() < 0.3:
        edges = [[700 + step - 3 - step * at for at in range(len(it) + 1)] for it in pages]
        drawn = [
            it + grid([55, 125, 300, 410, 510], ys) for it, ys in zip(drawn, edges, strict=False)
        ]
    assert rows_of(*drawn) == [labelled(row) for row in rows]


def test_figures_may_stand_to_the_right_of_their_header():
    page = table([HEADERS], XS, font="C") + table(ROWS, [60, 130, -420, -530], 684, font="C")
    assert rows_of(page) == [labelled(row) for row in ROWS]


def test_a_table_may_be_drawn_a_column_at_a_time():
    columns = zip(XS, zip(HEADERS, *ROWS, strict=True), strict=True)
    assert OKORO in rows_of("".join(table([[it] for it in cells], [x]) for x, cells in columns))


@pytest.mark.parametrize(
    "wrapped",
    [
        [["5 May", "Transfer to", "45.00", ""], ["", "L. Brandt", "", ""]],
        [["5 May", "Transfer to", "", ""], ["", "L. Brandt", "45.00", ""]],
    ],
)
@pytest.mark.parametrize("place", [0, 1, 2])
def test_a_wrapped_cell_stays_in_its_row(wrapped, place):
    rows = rows_of(table([HEADERS, *ROWS[:place], *wrapped, *ROWS[place:]], XS, step=12))
    assert len(rows) == 3
    assert rows[place] == "Date: 5 May | Details: Transfer to L. Brandt | Paid out: 45.00"


def test_a_group_s_name_joins_the_headers_under_it():
    rows = [["Region", *["Sales", "Costs"] * 2], ["North", *"1234"], ["South", "5", "", "7", "8"]]
    page = text(190, 716, "2023") + text(330, 716, "2024") + table(rows, [60, 160, 220, 300, 360])
    assert rows_of(page)[1] == "Region: South | 2023 Sales: 5 | 2024 Sales: 7 | 2024 Costs: 8"


def test_a_merged_cell_of_a_ruled_table_counts_for_each_row():
    rows = [["Team", "Name", "Desk"], ["Design", "Ana", "4"], ["", "Karl", "7"]]
    rules = grid([55, 155, 255, 355], [712, 696, 664]) + line(155, 680, 355, 680)
    assert rows_of(table(rows, [60, 160, 260]) + rules)[1] == "Team: Design | Name: Karl | Desk: 7"


def test_rows_with_no_rules_between_them_are_not_one_cell():
    rows = [*ROWS, ["6 May", "L. Brandt", "45.00", ""]]
    page = table([HEADERS, *rows], XS) + grid([55, 125, 325, 425, 500], [712, 696, 640])
    assert rows_of(page) == [labelled(row) for row in rows]


def test_a_table_on_a_turned_page_is_read():
    page = f"0 1 -1 0 750 0 cm {table([HEADERS, *ROWS], XS)}"
    assert OKORO in read(document(page, page_entries="/Rotate 90")).text


def test_a_second_table_keeps_its_own_headers():
    other = [["Item", "Size", "Count", "Price"], ["Tea", "Big", "2", "3.00"]]
    rows = rows_of(table([HEADERS, *ROWS], XS), table(other, XS))
    assert rows[-1] == "Item: Tea | Size: Big | Count: 2 | Price: 3.00"


def test_a_table_in_one_column_takes_no_prose_from_the_other():
    prose = [[f"and the tenant keeps room {at} in order"] for at in range(16)]
    left = table(prose[:8], [50], step=12) + table([HEADERS, *ROWS], [50, 100, 170, 230], 580, 12)
    assert rows_of(left + table(prose, [320], step=12)) == [labelled(row) for row in ROWS]


@pytest.mark.parametrize("label", ["1.", "C.", "(iv)", "2.1", "-", "Rent ........ 4"])
def test_a_list_or_an_index_is_no_table(label):
    assert rows_of(table([[label, "Keys"], [label, "Cards"], [label, "Bins"]], [60, 150])) == []


def test_labels_and_values_get_no_headers():
    rows = [["Name:", "Ana", "Team:", "Design"], ["Town:", "Oslo", "Role:", "Lead"]] * 2
    assert rows_of(table(rows, XS))[0] == "Town: | Oslo | Role: | Lead"


@pytest.mark.parametrize("seed", range(60))
def test_no_layout_loses_a_word(seed):
    rng = random.Random(seed)
    words = [rng.choice(["w{}x", "W{}x", "{}.50"]).format(1000 + at) for at in range(60)]
    xs, ys = rng.sample(range(40, 560, 65), 5), range(600, 300, -rng.choice([7, 12, 18]))
    places = rng.sample([(x, y) for x in xs for y in ys], len(words))
    page = "".join(
        text(x + rng.choice([0, 0, 9]), y, word, rng.choice([6, 10, 10]), rng.choice("FFBC"))
        for (x, y), word in zip(places, words, strict=True)
    )
    rules = grid([30, *sorted(x - 3 for x in xs)], range(620, 280, -rng.choice([36, 72])))
    found = read(document(page + rules * (seed % 2)))
    assert found.warnings == []
    assert [word for word in words if word not in found.text] == []


def test_columns_may_stand_closer_than_the_type_is_high():
    rows = [["Team", "Q1", "Q2"], ["North", "14", "15"], ["South", "16", "17"]]
    assert rows_of(table(rows, [60, 93, 113]))[1] == "Team: South | Q1: 16 | Q2: 17"


def test_a_typed_rule_is_no_header():
    page = table([HEADERS, ["-" * 8] * 4, *ROWS], XS, step=12, font="C")
    assert rows_of(page) == [labelled(row) for row in ROWS]


def test_columns_of_prose_are_no_table_though_their_lines_begin_with_capitals():
    prose = [["Wohnung und meldet den Schaden"]] * 20
    assert rows_of("".join(table(prose, [x], step=12) for x in (40, 220, 400))) == []


def test_a_numbered_heading_is_no_row_of_the_table_under_it():
    heading = text(57, 730, "4", 14, "B") + text(100, 730, "Payments", 14, "B")
    page = heading + table([HEADERS], XS, font="B") + table(ROWS * 4, XS, 684)
    assert rows_of(page) == [labelled(row) for row in ROWS * 4]
    assert read(document(page)).text.startswith("# 4 Payments\n")


@pytest.mark.parametrize("font", ["F", "B"])
def test_a_sentence_parts_two_tables(font):
    staff = [["Team", "Name", "Room"], *[["Design", "Ana", "12"]] * 3]
    page = table(staff, [60, 240, 500], 778) + text(58, 718, "The payments are as follows.")
    page += table([HEADERS], XS, font=font) + table(ROWS, XS, 684)
    expected = ["Team: Design | Name: Ana | Room: 12"] * 3 + [labelled(row) for row in ROWS]
    assert rows_of(page) == expected


def test_a_printed_sheet_has_words_at_the_left_of_its_cells_and_numbers_at_the_right():
    page = table([["2024", "2025"]], [-232, -352], 716, font="C")
    page += table([["Region", *["Sales", "Cost"] * 2]], [55, 115, 175, 240, 295], font="C")
    page += table(
        [["North", "110", "70", "130", "80"]] * 2, [55, -165, -232, -285, -352], 684, font="C"
    )
    row = "Region: North | 2024 Sales: 110 | 2024 Cost: 70 | 2025 Sales: 130 | 2025 Cost: 80"
    assert rows_of(page) == [row] * 2


def test_two_rows_of_headers_carry_over_a_page_break():
    xs, edges = [60, 160, 260], [55, 155, 255, 355]
    first = table([["", "2024", ""], ["Region", "Sales", "Cost"]], xs, 100)
    first += grid([55, 155, 355], [112, 96, 80]) + line(255, 96, 255, 80)
    second = table([["North", "110", "70"]] * 2, xs) + grid(edges, [712, 696, 680])
    assert rows_of(first, second)[-1] == "Region: North | 2024 Sales: 110 | 2024 Cost: 70"


def test_a_lead_in_parts_two_tables_but_a_sections_name_does_not():
    first = table([HEADERS, *ROWS, ["Prices:", "", "", ""]], XS)
    prices = table([["Plan", "Price"], ["Basic", "10"], ["Plus", "25"]], [60, 330], 636)
    assert rows_of(first + prices) == [*map(labelled, ROWS), "Basic | 10", "Plus | 25"]
    assert rows_of(first + table(ROWS, XS, 636))[-1] == OKORO
