"""An import keeps what people wrote."""

import json
from datetime import date, time, timedelta

import openpyxl
import pytest

from apps.answercache.faq.content import Content
from apps.answercache.faq.files.planning import plan_import
from apps.core.errors import Invalid
from apps.encyclopedia.importing import read_articles
from tests.answercache.faq.test_files import contents, delimited, read_file, workbook
from tests.formats import files

HEADINGS = ["question", "answer"]
URL = "https://x.test/terms"


def linked(rows, **links):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for address, target in links.items():
        book.active[address].hyperlink = target
    return files.saved(book.save)


@pytest.mark.parametrize("save", [delimited, workbook, lambda rows: b"sep=,\n" + delimited(rows)])
def test_an_error_names_the_row_that_a_spreadsheet_shows(save):
    with pytest.raises(Invalid, match="Row 4: The answer"):
        read_file(save([HEADINGS, ["Why?", "One\n\nTwo\nThree"], [], ["How?", ""]]))


def test_an_unclosed_quote_names_its_row():
    with pytest.raises(Invalid, match="Row 3 opens a quote"):
        read_file(b'question,answer\nWhy?,"a\n## How?\nb"\nWho?,"c')


@pytest.mark.parametrize("build", [files.xlsx, files.xls])
@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (4.5, '"£"#,##0.00', "£4.50"),
        (-1234.5, r"_-[$£-809]* #,##0.00_-;\-[$£-809]* #,##0.00_-", "-£1,234.50"),
        (9.5, "0.00 [$€-407]", "9.50 €"),
        (0.075, "0.00%", "7.50%"),
        (42, "00000", "00042"),
        (30, '0 "days"', "30 days"),
        (447911123456, "General", "447911123456"),
        (5, ";;;", "5"),
        (date(2027, 3, 5), "d mmmm yyyy", "5 March 2027"),
        (date(2027, 3, 5), "dd.mm.yyyy", "05.03.2027"),
        (time(17, 30), "h:mm AM/PM", "5:30 PM"),
        (timedelta(hours=36) / timedelta(days=1), "[h]:mm", "36:00"),
    ],
)
def test_a_cell_reads_as_it_is_shown(build, value, number_format, shown):
    [content] = contents(build([HEADINGS, ["What?", value]], {"B2": number_format}))
    assert content.answer == shown


def test_a_review_date_is_the_cells_day_however_it_is_shown():
    rows = [[*HEADINGS, "review_on"], ["Why?", "So.", date(2027, 2, 1)]]
    assert contents(files.xlsx(rows, {"C2": "dd/mm"}))[0].review_on == date(2027, 2, 1)


def test_a_json_number_keeps_its_zeros():
    assert contents(b'[{"question": "Price?", "answer": 4.50}]')[0].answer == "4.50"


def test_an_answers_link_is_kept_and_a_questions_is_reported():
    file = read_file(linked([HEADINGS, ["Terms?", "Read them"]], A2=URL, B2=URL))

    assert file.rows[0].content == Content("Terms?", f"[Read them]({URL})")
    assert "Row 2: The link in “question” was left out" in file.warnings[0]


@pytest.mark.parametrize(
    ("formula", "answer"),
    [
        (f'=HYPERLINK("{URL}", "Our ""terms""")', f'[Our "terms"]({URL})'),
        (f'=hyperlink("{URL}")', f"[{URL}]({URL})"),
        ('=HYPERLINK("https://x.test/" & $C$2, C2)', f"[terms]({URL})"),
    ],
)
def test_a_link_formula_is_kept(formula, answer):
    assert contents(linked([[*HEADINGS, "page"], ["Terms?", formula, "terms"]]))[0].answer == answer


def test_the_encyclopedia_keeps_links_and_converts_html():
    rows = [[*HEADINGS, "sources"], ["What is tea?", "<p>A <b>drink</b>.</p>", "Terms"]]
    [article], _ = read_articles(linked(rows, C2=URL))
    assert (article.answer, article.references) == ("A **drink**.", (f"[Terms]({URL})",))


@pytest.mark.parametrize(
    "save", [delimited, workbook, lambda rows: json.dumps([dict(zip(*rows, strict=True))]).encode()]
)
@pytest.mark.parametrize(("declared", "answer"), [("", "**So**"), ("Markdown", "<b>So</b>")])
def test_html_becomes_markdown_unless_the_row_says_otherwise(save, declared, answer):
    rows = [[*HEADINGS, "answer_format"], ["Why?", "<b>So</b>", declared]]
    assert contents(save(rows)) == [Content("Why?", answer)]


def test_a_table_is_not_taken_for_a_page_nor_a_page_for_a_table():
    table, example = "Intro\n## Why?\nSo.", "```\nquestion,answer\na,b\n```"
    assert contents(delimited([HEADINGS, ["How?", table]])) == [Content("How?", table)]
    assert contents(f"[TOC]\n## How?\n{example}".encode()) == [Content("How?", example)]
    with pytest.raises(Invalid, match="no rows under"):
        read_file(delimited([["title", "body"], ["How?", table]]))


def test_merged_rows_keep_what_each_gave():
    rows = [
        [*HEADINGS, "category", "counter_examples", "key"],
        ["Why?", "So.", "", "Why not?", ""],
        ["why", "So.", "Basics", "Why me?", "why"],
        ["Why?", "So.", "Other", "", ""],
    ]

    plan = plan_import(read_file(delimited(rows)), [], replaces=False)

    assert plan.live == [Content("Why?", "So.", "Basics", (), ("Why not?", "Why me?"), key="why")]
    assert "it is “Basics” and not “Other”" in plan.warnings[1]


def test_rows_that_contradict_each_other_are_named():
    data = b"question,answer,phrasings,counter_examples\nWhy?,So.,How?,\nWhy?,So.,,How?"
    with pytest.raises(Invalid, match="Row 3: It cannot be merged with Row 2"):
        plan_import(read_file(data), [], replaces=False)
