import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.core.errors import Invalid
from apps.formats.records import BadRows, Columns, Record, parse_all, read_records

COLUMNS = Columns(
    spellings={"name": ("name",), "note": ("note", "remark"), "tags": ("tags", "tag")},
    required=("name", "note"),
    lists=("tags",),
)
CELLS = st.sampled_from(["Tea", "7,50 €", "Yes, it is; see below", 'A "b"', "two\nlines", "it's"])
ITEMS = st.lists(st.fixed_dictionaries({"name": CELLS, "note": CELLS}), min_size=1, max_size=5)


def texts(content):
    return [record.texts for record in read_records(content, COLUMNS).records]


@given(ITEMS, st.sampled_from(",;\t|"), st.sampled_from(["", "Names, notes and more\n\n"]))
def test_json_and_a_table_give_the_same_records(items, separator, title):
    table = io.StringIO()
    writer = csv.DictWriter(table, ["note", "name"], delimiter=separator)
    writer.writeheader()
    writer.writerows(items)
    assert texts(f"{title}{table.getvalue()}".encode()) == items
    assert texts(json.dumps(items).encode()) == items


def test_numbered_columns_make_one_list():
    [record] = read_records(b"Name,Remark,Tag 1,Tag 2\nTea,Hot,a|b,c", COLUMNS).records
    assert record == Record("Row 2", {"name": "Tea", "note": "Hot"}, {"tags": ("a", "b", "c")})


def test_a_second_table_is_read_by_its_own_headings():
    assert texts(b"name,note\nTea,Hot\n\nNote,Name\nCold,Milk") == [
        {"name": "Tea", "note": "Hot"},
        {"name": "Milk", "note": "Cold"},
    ]


def test_a_doubtful_encoding_is_reported():
    [warning] = read_records("name;note\nTea;£3".encode("cp1252"), COLUMNS).warnings
    assert "save the file as UTF-8" in warning


def test_problems_are_raised_together_up_to_twenty():
    def refuse(record):
        raise Invalid("No.")

    records = read_records(b"name,note\na,b,c\n" + b"a,b\n" * 24, COLUMNS).records
    with pytest.raises(BadRows) as raised:
        parse_all(records, refuse)
    first, second, *_, last = raised.value.problems
    assert first.startswith("Row 2: There are more cells")
    assert (second, last) == ("Row 3: No.", "And 5 more.")
