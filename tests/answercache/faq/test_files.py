import csv
import io
from datetime import date

import hypothesis
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.answercache.faq.builtin import builtin_faq
from apps.answercache.faq.content import Content, has_words, tidied
from apps.answercache.faq.files import exporting
from apps.answercache.faq.files.reading import read_upload
from apps.core.errors import AppError, Invalid, TooLarge
from apps.formats import cells
from apps.language.normalize import normalize

DESSERT = Content(
    "Is there crème brûlée?", "Yes; it is 7,50 €.\nAsk us.", "Menu", ("Any dessert?", "Pudding?")
)
TABLE = [
    ["question", "answer", "category", "phrasings"],
    [DESSERT.question, DESSERT.answer, "Menu", "Any dessert?\nPudding?"],
]
TITLED = [["[Draft] Our FAQ"], [], *(["", *row[::-1]] for row in TABLE), ["", "", ""]]
SHOUTED = [[" Question: ", "ANSWER", "Category", "Phrasings (optional)"], TABLE[1]]
NUMBERED = [[*TABLE[0][:3], "Phrasing 1", "Phrasing 2"], [*TABLE[1][:3], *DESSERT.phrasings]]


def delimited(rows, encoding="utf-8", separator=","):
    output = io.StringIO()
    csv.writer(output, delimiter=separator).writerows(rows)
    return output.getvalue().encode(encoding)


def workbook(*sheets):
    book, output = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(output)
    return output.getvalue()


def read_file(data):
    return read_upload(io.BytesIO(data))


def contents(data):
    return [row.content for row in read_file(data).rows]


@pytest.mark.parametrize("table", [TABLE, TITLED, SHOUTED, NUMBERED])
@pytest.mark.parametrize(
    "save",
    [
        delimited,
        lambda rows: delimited(rows, "cp1252", ";"),
        lambda rows: delimited(rows, "utf-16", "\t"),
        lambda rows: delimited(rows, "utf-8-sig"),
        lambda rows: b"```csv\n" + delimited(rows) + b"```\n",
        lambda rows: workbook([["Read me first"]], rows),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(table, save):
    assert contents(save(table)) == [DESSERT]


@pytest.mark.parametrize(
    ("cell", "items"),
    [
        ("a? | b?", ["a?", "b?"]),
        ("a?; b?", ["a?", "b?"]),
        ("a;b", ["a", "b"]),
        ('["a | b", "c"]', ["a | b", "c"]),
        ("a | b\nc", ["a | b", "c"]),
        ("I lost my card; what now?", ["I lost my card; what now?"]),
    ],
)
def test_phrasings_in_one_cell(cell, items):
    assert cells.split_list(cell) == items


@pytest.mark.parametrize(
    "cell", ["2027-03-25", "25.3.2027", "25/03/2027", "3/25/27", "25 Mar 2027", "46471"]
)
def test_dates_that_can_be_read_one_way(cell):
    assert cells.read_date(cell) == date(2027, 3, 25)


def test_one_plain_date_settles_the_order_of_its_column():
    data = b"question,answer,review_on\nWhy?,So.,01/02/2027\nHow?,Thus.,03/25/2027"
    assert contents(data)[0].review_on == date(2027, 1, 2)


def test_every_bad_row_is_named_by_its_line():
    data = delimited(
        [
            ["Our FAQ"],
            ["question", "answer", "pinned", "review on"],
            ["Fine?", "Yes."],
            ["", "No question."],
            ["Pinned?", "Yes.", "perhaps"],
            ["When?", "Then.", "", "01/02/2027"],
            ["Torn", "apart", "no", "", "here"],
        ]
    )

    with pytest.raises(Invalid) as raised:
        read_file(data)

    assert raised.value.details["problems"] == [
        "Row 4: The question is empty.",
        "Row 5: pinned: “perhaps” is neither yes nor no.",
        "Row 6: review_on: “01/02/2027” could be either of two days. Write it as YYYY-MM-DD.",
        "Row 7: There are more cells than headings. Is a separator unquoted?",
    ]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b" \n", "empty"),
        (b"name,price\ntea,2", "“question” and “answer” headings"),
        (b"question,answer,answer\nq,a,b", "2 “answer” columns"),
        (b'[{"question": "Why?", "answer": "So."', "not valid JSON"),
        (b'{"question": "Why?"}', "must be a list"),
        (b'["Why?"]', "Row 1: Expected an object"),
        (b'[{"question": {}, "answer": "So."}]', "Row 1: question: Expected text"),
        (b"PK\x03\x04 torn", "damaged"),
    ],
)
def test_an_unreadable_file_says_why(data, message):
    with pytest.raises(Invalid, match=message):
        read_file(data)


def test_an_unknown_column_is_reported():
    assert read_file(b"question,answer,owner\nq,a,me").warnings == ["Ignored columns: “owner”."]


def test_a_file_past_the_limit_is_refused(settings):
    settings.FAQ_FILE_MAX_BYTES = 10
    with pytest.raises(TooLarge, match="10 bytes"):
        read_upload(io.BytesIO(delimited(TABLE)))


@given(st.sampled_from([b"", b"question,answer\n", b'[{"question":']), st.binary(max_size=80))
def test_any_bytes_give_entries_or_a_clear_error(start, rest):
    try:
        assert all(content.question for content in contents(start + rest))
    except AppError as error:
        assert error.status < 500  # noqa: PT017


AWKWARD = [
    "=1+1",
    "'=a",
    "''-b",
    "@x",
    "+",
    "a|b",
    "a;b",
    '["a"]',
    '"',
    "\n",
    "_x0041_",
    "é",
    "007",
    "<b>x</b>",
    "<p>",
    "a<br>b",
    "&amp;",
    "\n## Why?\n",
]
texts = st.lists(st.sampled_from(AWKWARD) | st.text(max_size=5), max_size=4).map("".join)
any_content = st.builds(
    Content,
    question=texts,
    answer=texts,
    category=texts,
    phrasings=st.lists(texts, max_size=3).map(tuple),
    counter_examples=st.just(()) | st.just(("Something else entirely?",)),
    is_pinned=st.booleans(),
    key=st.just("") | texts,
    review_on=st.none() | st.dates(date(2000, 1, 1)),
)
any_faq = st.lists(
    any_content.map(tidied).filter(lambda content: has_words(content.question)),
    min_size=1,
    max_size=3,
    unique_by=(lambda it: normalize(it.question), lambda it: it.key or normalize(it.question)),
)


@pytest.mark.parametrize("kind", exporting.FORMATS)
@hypothesis.settings(max_examples=30)
@given(faq=any_faq)
def test_an_export_imports_back_unchanged(kind, faq):
    assert contents(exporting.FORMATS[kind](faq)) == faq


@pytest.mark.parametrize("kind", exporting.FORMATS)
def test_the_builtin_faq_survives_an_export(kind):
    faq = [row.content for row in builtin_faq().rows]
    assert contents(exporting.FORMATS[kind](faq)) == faq


def test_exported_cells_never_run_as_formulas():
    faq = [Content("=1+1", "@SUM(A1)", "+1", ("-2+3",))]

    _, row = csv.reader(io.StringIO(exporting.as_csv(faq).decode("utf-8-sig")))
    sheet = openpyxl.load_workbook(io.BytesIO(exporting.as_xlsx(faq))).active

    assert row[:4] == ["'=1+1", "'@SUM(A1)", "'+1", "'-2+3"]
    assert [(cell.value, cell.data_type) for cell in sheet[2][:2]] == [
        ("=1+1", "s"),
        ("@SUM(A1)", "s"),
    ]
