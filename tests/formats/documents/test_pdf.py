from dataclasses import replace
from itertools import chain

import pytest

from apps.core.errors import AppError
from apps.formats.documents import ocr
from apps.formats.documents.extract import extract
from apps.formats.documents.sandbox import extract_bounded
from tests.formats import files
from tests.formats.files import LIMITS
from tests.support.optional import lacking

LEFT = ["The tenant pays the rent on", "the first day of each month", "and keeps the flat in good"]
RIGHT = ["order until the lease ends in", "the spring of the next year", "or is renewed by both."]
SCAN = files.picture("The boiler was serviced in March", "PDF")


@pytest.fixture
def with_ocr():
    if not ocr.is_installed():
        lacking("This test needs the ocr extra: make .venv/ocr.installed")


@pytest.fixture
def without_ocr(monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)


def read(content):
    return extract(content, "pdf", LIMITS)


@pytest.mark.parametrize(
    "draw",
    [
        lambda left, right: left + right,
        lambda left, right: right + left,
        lambda left, right: list(chain(*zip(left, right, strict=True))),
    ],
    ids=["in order", "right first", "straight across"],
)
def test_columns_are_read_in_order_however_they_were_drawn(draw):
    page = [(150, 740, "Terms of the lease for the flat on Mill Street")]
    page += draw(files.column(50, LEFT), files.column(320, RIGHT))
    assert read(files.pdf(page)).text == f"{page[0][2]}\n\n{' '.join(LEFT + RIGHT)}"


def test_the_rows_of_a_table_stay_together():
    cells = zip(
        files.column(50, ["Item", "tea", "coffee", "cake"]),
        files.column(320, ["Price", "3", "4", "5"]),
        strict=True,
    )
    rows = ["Item | Price", "tea | 3", "coffee | 4", "cake | 5"]
    assert read(files.pdf(list(chain(*cells)))).text == "\n".join(rows)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Costs are reim-\nbursed monthly.", "Costs are reimbursed monthly."),
        ("A co-op is a co-\nop.", "A co-op is a co-op."),
        ("See invoice INV-2024-\n0042 for it.", "See invoice INV-2024-0042 for it."),
        ("It is Anglo-\nSaxon.", "It is Anglo-Saxon."),
    ],
)
def test_a_word_broken_at_a_line_end_is_mended(source, expected):
    assert read(files.pdf(source)).text == expected


def test_pages_keep_their_numbers_past_a_blank_one():
    extracted = read(files.pdf("One", "", "Three"))
    assert [(it.page, it.text) for it in extracted.blocks] == [(1, "One"), (3, "Three")]
    assert extracted.warnings == []


def test_only_a_password_to_open_is_an_obstacle():
    content = files.pdf("Rent is due.")
    restricted = files.merged_pdf(content, user_password="", owner_password="owner")
    assert read(restricted).text == "Rent is due."
    with pytest.raises(AppError, match="password"):
        read(files.merged_pdf(content, user_password="reader"))


def test_a_scanned_page_is_named_with_the_remedy(without_ocr):
    extracted = read(files.merged_pdf(files.pdf("One"), SCAN, files.pdf("Three")))
    assert extracted.text == "One\n\nThree"
    assert "scanned page 2 without OCR. Install the `ocr` extra" in extracted.warnings[0]


def test_a_scan_or_an_image_fails_with_the_remedy(without_ocr):
    with pytest.raises(AppError, match=r"pages 1-5 without OCR\. Install"):
        read(files.merged_pdf(*[SCAN] * 5))
    with pytest.raises(AppError, match=r"needs OCR\. Install"):
        extract(files.picture("A receipt", "PNG"), "png", LIMITS)


def test_ocr_reads_scanned_pages_and_images(with_ocr):
    limits = replace(LIMITS, seconds=300)
    extracted = extract_bounded(files.merged_pdf(files.pdf("One"), SCAN), "pdf", limits)
    assert [(it.page, it.text) for it in extracted.blocks] == [
        (1, "One"),
        (2, "The boiler was serviced in March"),
    ]
    assert extract_bounded(files.picture("A receipt", "JPEG"), "", limits).text == "A receipt"


def test_ocr_that_runs_out_of_time_names_the_pages_left(with_ocr):
    content = files.merged_pdf(files.pdf("One"), SCAN)
    [warning] = extract(content, "pdf", replace(LIMITS, seconds=0)).warnings
    assert "ran out of time before scanned page 2" in warning
