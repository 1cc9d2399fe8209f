import contextlib
import io
import zipfile
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.core.errors import AppError
from apps.formats.documents.extract import extract
from apps.formats.documents.sandbox import extract_bounded
from tests.formats import files
from tests.formats.files import LIMITS

FACT = "The deposit is 950 euros."
TABLE = [["Item", "Price", "Stock"], ["Crème brûlée", "7,50 €", "12"], ["Tea", "", "40"]]
TABLE_TEXT = (
    "Item | Price | Stock\nItem: Crème brûlée | Price: 7,50 € | Stock: 12\nItem: Tea | Stock: 40"
)
SAMPLES = {
    "pdf": files.pdf(FACT),
    "docx": files.word(FACT),
    "pptx": files.slides(FACT),
    "xlsx": files.xlsx([[FACT]]),
    "xls": files.xls([[FACT]]),
    "odt": files.odt(f"<text:p>{FACT}</text:p>"),
    "epub": files.epub(FACT),
    "rtf": rf"{{\rtf1\ansi {FACT}\par}}".encode(),
    "html": f"<!DOCTYPE html><p>{FACT}".encode(),
}


def text_of(content, extension):
    return extract(content, extension, LIMITS).text


def marked_up(rows, row, cell):
    return "".join(row.format("".join(cell.format(value) for value in cells)) for cells in rows)


@pytest.mark.parametrize("file_type", SAMPLES)
@pytest.mark.parametrize("is_named", [True, False])
def test_a_format_is_known_by_its_content(file_type, is_named):
    extracted = extract(SAMPLES[file_type], file_type if is_named else "dat", LIMITS)
    assert FACT in extracted.text
    assert (extracted.file_type, extracted.warnings) == (file_type, [])


@pytest.mark.parametrize(
    ("extension", "content"),
    [
        ("csv", "\r\n".join(map(";".join, TABLE)).encode("cp1252")),
        ("tsv", "\n".join(map("\t".join, TABLE)).encode("utf-16")),
        ("xls", "\n".join(map("\t".join, TABLE)).encode()),
        ("xls", f"<table>{marked_up(TABLE, '<tr>{}', '<td>{}')}</table>".encode()),
        ("xls", files.xls(TABLE)),
        ("xlsx", files.xlsx(TABLE)),
        ("docx", files.word(table=TABLE)),
        (
            "odt",
            files.odt(
                "<table>"
                + marked_up(TABLE, "<table-row>{}</table-row>", "<table-cell>{}</table-cell>")
                + "</table>"
            ),
        ),
        (
            "rtf",
            ("{\\rtf1 " + marked_up(TABLE, "\\trowd {}\\row ", "{}\\cell ") + "}").encode(),
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_table_reads_the_same_in_every_format(extension, content):
    assert text_of(content, extension).removeprefix("Sheet\n") == TABLE_TEXT


@pytest.mark.parametrize(
    ("source", "last_line"),
    [
        ("Stock list\n\nItem,Price,Stock\nTea,3,40", "Item: Tea | Price: 3 | Stock: 40"),
        ("Exported,today\nItem,Price,Stock\nTea,3,40", "Item: Tea | Price: 3 | Stock: 40"),
        ("Coffee,4,10\nTea,3,40", "Tea | 3 | 40"),
        (",2023,2024\nNorth,5,7", "North | 2023: 5 | 2024: 7"),
        ("Ann,Oslo,1985\nBo,Rome,1990", "Bo | Rome | 1990"),
        ("Tenant,Ann\nDeposit,950", "Deposit | 950"),
        ("A,B,C\nx,1,2\ny,3,4\n\nStaff\nWho,Age,Floor\nAnn,41,2", "Who: Ann | Age: 41 | Floor: 2"),
    ],
)
def test_values_are_labelled_only_with_their_real_headers(source, last_line):
    assert text_of(source.encode(), "csv").splitlines()[-1] == last_line


def test_cells_that_span_rows_or_columns_do_not_shift_their_neighbours():
    page = b"""<table><tr><th>City<th>Team<th>Cups
        <tr><td rowspan=2>Oslo<td>Reds<td>1<tr><td>Blues<td>2<tr><td colspan=2>All<td>3</table>"""
    assert text_of(page, "html").splitlines()[-2:] == [
        "City: Oslo | Team: Blues | Cups: 2",
        "City: All | Cups: 3",
    ]


def test_html_gives_its_prose_in_the_encoding_that_it_declares():
    page = '<meta charset="iso-8859-2"><script>x()</script><h1>Łódź</h1><p>A <b>b</b>c\nd &amp; e'
    assert text_of(page.encode("iso-8859-2"), "html") == "# Łódź\n\nA bc d & e"


def test_word_gives_tracked_insertions_and_content_controls_but_not_deletions():
    with zipfile.ZipFile(io.BytesIO(files.word("MARK"))) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    parts["word/document.xml"] = parts["word/document.xml"].replace(
        b"<w:r><w:t>MARK</w:t></w:r>",
        b"<w:del><w:r><w:delText>800</w:delText></w:r></w:del><w:ins><w:r><w:t>950</w:t></w:r>"
        b"</w:ins><w:sdt><w:sdtContent><w:r><w:tab/><w:t>euros</w:t></w:r></w:sdtContent></w:sdt>",
    )
    assert text_of(files.zipped(parts), "docx") == "950 euros"


def test_slides_are_pages_with_their_notes():
    sections = extract(files.slides("One", "Two", notes="Say it"), "pptx", LIMITS).blocks
    assert [(it.page, it.text) for it in sections] == [(1, "One\n\nSay it"), (2, "Two\n\nSay it")]


def test_a_book_follows_its_spine():
    assert text_of(files.epub("First", "Second"), "epub") == "First\n\nSecond"


def test_json_keeps_keys_beside_values_and_numbers_as_written():
    source = (
        rb'{"shop": "Caf\u00e9", "items": [{"name": "Tea", "price": 3.50, "tags": ["a", "b"]}]}'
    )
    assert text_of(source, "json") == (
        "shop: Café\n\nitems.name: Tea | items.price: 3.50 | items.tags: a, b"
    )
    assert text_of(b'{"a": 1}\n{"a": null}\n', "jsonl") == "a: 1\n\na: null"


@pytest.mark.parametrize(
    ("extension", "content", "line"),
    [("json", b'{\n"a": 1,', "2"), ("csv", b'a,b\n"c,d\ne,f', "2")],
)
def test_broken_structure_is_kept_as_text_with_a_warning(extension, content, line):
    extracted = extract(content, extension, LIMITS)
    assert extracted.text == content.decode()
    assert f"line {line}" in extracted.warnings[0].lower()


def test_a_note_about_markup_stays_as_written():
    for note in ("<html> opens a page.", "%PDF-1.4 opens a PDF."):
        assert text_of(note.encode(), "txt") == note


def test_xml_entities_do_not_reach_other_files(tmp_path):
    (tmp_path / "other.txt").write_text("private")
    prolog = f'<!DOCTYPE doc [<!ENTITY e SYSTEM "{(tmp_path / "other.txt").as_uri()}">]>'
    assert text_of(files.odt("<text:p>A &e; B</text:p>", prolog=prolog), "odt") == "A B"


@pytest.mark.parametrize(
    ("extension", "content", "cause"),
    [
        ("txt", b"", "empty"),
        ("txt", "\ufeff \n\u200b\0".encode(), "empty"),
        ("docx", files.word(), "empty"),
        ("html", b"<!-- nothing -->", "empty"),
        ("pdf", files.pdf(""), "empty"),
        ("pdf", SAMPLES["pdf"][:60], "damaged"),
        ("pdf", b"<html>Please sign in</html>", "damaged"),
        ("docx", SAMPLES["docx"][:-300], "damaged"),
        ("xls", SAMPLES["xls"][:700], "damaged"),
        ("docx", files.compound("EncryptedPackage"), "password"),
        ("odt", files.odt("", manifest="<encryption-data/>"), "password"),
        ("doc", files.compound("WordDocument"), "old DOC"),
        ("zip", files.zipped({"a.txt": "a"}), "ZIP"),
        ("exe", bytes(range(256)) * 4, "not supported"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_fails_with_its_cause(extension, content, cause):
    with pytest.raises(AppError, match=cause):
        extract(content, extension, LIMITS)


@given(st.sampled_from(["pdf", "odt", "epub", "rtf", "html", "xls"]), st.data())
def test_a_corrupted_file_gives_text_or_a_stated_cause(file_type, data):
    content = bytearray(SAMPLES[file_type])
    start = data.draw(st.integers(0, len(content) - 1))
    content[start : start + 8] = data.draw(st.binary(max_size=8))
    with contextlib.suppress(AppError):
        text = text_of(bytes(content), file_type)
        assert text.strip()
        assert b"\0" not in text.encode()


@pytest.mark.parametrize(
    ("limit", "extension", "content", "cause"),
    [
        ({"unpacked_mb": 1}, "odt", files.odt(" " * 2**21), "limit of 1 MB"),
        ({"pages": 2}, "pdf", files.pdf("a", "b", "c"), "3 pages; the limit is 2"),
        ({"seconds": 0.001}, "pdf", SAMPLES["pdf"], "time limit"),
        ({"memory_mb": 64}, "odt", files.odt("<p/>" * 2**21), "memory limit of 64 MB"),
    ],
    ids=["unpacked", "pages", "time", "memory"],
)
def test_the_child_process_names_the_limit_that_a_file_went_over(limit, extension, content, cause):
    with pytest.raises(AppError, match=cause):
        extract_bounded(content, extension, replace(LIMITS, **limit))


def test_the_child_process_gives_the_same_result():
    content = files.pdf("One", "Two")
    assert extract_bounded(content, "pdf", LIMITS) == extract(content, "pdf", LIMITS)
