import csv
import io
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.core.errors import AppError
from apps.formats.decoding import detect
from apps.formats.tables import Row, parse_delimited, read_workbook
from tests.formats import files

CELLS = st.sampled_from(["Tea", "7,50 €", "Yes, it is; see below", 'A "b"', "two\nlines", "007"])


def read_delimited(content, **options):
    return parse_delimited(detect(content).text, **options)


@given(
    st.integers(2, 4).flatmap(lambda n: st.lists(st.tuples(*[CELLS] * n), min_size=1, max_size=6)),
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_a_table_reads_the_same_however_it_was_saved(body, separator, end, encoding, quoting):
    rows, buffer = [tuple("ABCD"[: len(body[0])]), *body], io.StringIO()
    csv.writer(buffer, delimiter=separator, lineterminator=end, quoting=quoting).writerows(rows)
    assert [row.cells for row in read_delimited(buffer.getvalue().encode(encoding))] == rows


def test_rows_keep_the_numbers_of_their_lines():
    assert read_delimited(b'sep=;\nPrices, 2025;\n;\n\n"a\nb"; 1,5\nc;2;;') == [
        Row(2, ("Prices, 2025",)),
        Row(5, ("a\nb", "1,5")),
        Row(7, ("c", "2")),
    ]


def test_a_decimal_comma_is_no_separator():
    assert read_delimited(b"Cake;7,50") == [Row(1, ("Cake", "7,50"))]


def test_expected_headers_settle_the_separator():
    content = b"Question,Answer\n" + b"a;b,c;d\n" * 20
    assert read_delimited(content, expected={"question", "answer"})[1].cells == ("a;b", "c;d")


def test_an_unclosed_quote_is_named():
    with pytest.raises(AppError, match="Line 2 opens a quote"):
        read_delimited(b'a,b\nc,"d\ne,f\n')


@pytest.mark.parametrize("build", [files.xlsx, files.xls])
def test_workbook_values_read_as_they_are_shown(build):
    values = [12.0, 0.1 + 0.2, 0.075, 42, 9.5, datetime.fromisoformat("2025-03-01"), True]
    formats = {"C3": "0.0%", "D3": "00000", "E3": "0.00 [$€-407]", "F3": "dd/mm/yyyy"}
    [sheet] = read_workbook(build([["Title"], [], values], formats))
    assert sheet.rows == [
        Row(1, ("Title",)),
        Row(3, ("12", "0.3", "7.5%", "00042", "9.5 €", "2025-03-01", "TRUE")),
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(files.compound("EncryptedPackage"), "password"), (b"PK\x03\x04torn", "damaged")],
    ids=["locked", "torn"],
)
def test_an_unreadable_workbook_gives_its_cause(content, cause):
    with pytest.raises(AppError, match=cause):
        read_workbook(content)
