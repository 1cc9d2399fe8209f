import io
import re
import struct
import zipfile

import openpyxl
import pytest
import xlsxwriter
import xlwt
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment

from apps.core.errors import AppError
from apps.formats.documents.extract import extract
from apps.formats.documents.types import Kind
from tests.formats import files

STRUCK = ["Struck-out text was left out."]
FEES = [["Item", "Rule", "Fee"], ["Pets", "ask", 90], ["Bikes", "shed", 5]]


class Xlsx:
    def __init__(self):
        self.buffer = io.BytesIO()
        self.book = xlsxwriter.Workbook(self.buffer)
        self.sheet = self.book.add_worksheet("Sheet")

    def write(self, line, column, value, *, is_struck=False):
        self.sheet.write(line, column, value, self.book.add_format({"font_strikeout": is_struck}))

    def merge(self, top, left, bottom, right, value):
        self.sheet.merge_range(top, left, bottom, right, value)

    def rich(self, line, column, before, font, text, after):
        style = {"struck": {"font_strikeout": True}, "raised": {"font_script": 1}}[font]
        self.sheet.write_rich_string(line, column, before, self.book.add_format(style), text, after)

    def hide(self, line, column):
        self.sheet.set_row(line, options={"hidden": True})
        self.sheet.set_column(column, column, options={"hidden": True})
        hidden = self.book.add_worksheet("Old")
        hidden.write(0, 0, "Draft")
        hidden.hide()

    def formula(self, line, column, source):
        self.sheet.write_formula(line, column, source)

    def saved(self):
        self.book.close()
        return self.buffer.getvalue()


class Xls:
    def __init__(self):
        self.book = xlwt.Workbook()
        self.sheet = self.book.add_sheet("Sheet", cell_overwrite_ok=True)

    def write(self, line, column, value, *, is_struck=False):
        self.sheet.write(line, column, value, xlwt.easyxf(f"font: struck_out {is_struck}"))

    def merge(self, top, left, bottom, right, value):
        self.sheet.write_merge(top, bottom, left, right, value)

    def rich(self, line, column, before, font, text, after):
        style = {"struck": "struck_out on", "raised": "escapement superscript"}[font]
        runs = [before, (text, xlwt.easyfont(style)), (after, xlwt.easyfont(""))]
        self.sheet.write_rich_text(line, column, runs)

    def hide(self, line, column):
        self.sheet.row(line).hidden = self.sheet.col(column).hidden = True
        hidden = self.book.add_sheet("Old")
        hidden.write(0, 0, "Draft")
        hidden.visibility = 1

    def formula(self, line, column, source):
        self.sheet.write(line, column, xlwt.Formula(source))

    def saved(self):
        return files.saved(self.book.save)


@pytest.fixture(params=[Xlsx, Xls])
def book(request):
    return request.param()


def filled(book, rows, top=0, left=0):
    for line, row in enumerate(rows, top):
        for column, value in enumerate(row, left):
            if value is not None:
                book.write(line, column, value)
    return book


def read(content):
    return extract(content, "", files.LIMITS)


def lines(book):
    return read(book.saved()).text.splitlines()[2:]


def rewritten(content, change, added=None):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = {name: change(archive.read(name).decode()) for name in archive.namelist()}
    return files.zipped(parts | (added or {}))


def test_a_sheet_is_a_heading_over_its_tables(book):
    found = read(filled(filled(book, FEES), FEES, top=5).saved())
    assert [block.kind for block in found.blocks] == [Kind.HEADING, Kind.TABLE, Kind.TABLE]
    assert (found.title, found.warnings) == ("", [])


def test_a_cell_merged_down_names_each_of_its_rows(book):
    filled(book, [["Team", "Person", "Budget"], [None, "Ines", 400], [None, "Karl", 550]])
    book.merge(1, 0, 2, 0, "Design")
    assert lines(book)[-1] == "Team: Design | Person: Karl | Budget: 550"


@pytest.mark.parametrize("left", [0, 2])
@pytest.mark.parametrize("title_size", [(0, 4), (0, 2), (1, 4), (0, 20)])
def test_merged_headers_combine_under_a_title_that_labels_nothing(book, left, title_size):
    book.merge(1 - title_size[0], left, 1, left + title_size[1], "Results")
    book.merge(2, left, 3, left, "Shop")
    book.merge(2, left + 1, 2, left + 2, "2024")
    book.merge(2, left + 3, 2, left + 4, "2025")
    filled(book, [[None, *["Sales", "Costs"] * 2], ["Quay", 110, 70, 130, 85]], 3, left)
    assert lines(book) == [
        "Results",
        "Shop | 2024 Sales | 2024 Costs | 2025 Sales | 2025 Costs",
        "Shop: Quay | 2024 Sales: 110 | 2024 Costs: 70 | 2025 Sales: 130 | 2025 Costs: 85",
    ]


def test_a_title_with_a_remark_beside_it_is_no_header(book):
    book.merge(0, 0, 0, 1, "Fees")
    book.write(0, 2, "Draft")
    assert lines(filled(book, FEES, top=1))[-1] == "Item: Bikes | Rule: shed | Fee: 5"


def test_cells_merged_across_the_body(book):
    filled(book, [["Shop", "Mon", "Tue"], ["Quay", 9, 9], [], ["Hill"], [None, None, 18]])
    book.merge(2, 0, 2, 2, "Inland")
    book.merge(3, 1, 3, 2, "closed")
    book.merge(4, 0, 4, 1, "Total")
    assert lines(book)[2:] == [
        "Inland",
        "Shop: Hill | Mon: closed | Tue: closed",
        "Shop: Total | Tue: 18",
    ]


def test_a_form_with_wide_cells_stays_a_form(book):
    for line, (name, value) in enumerate([("Tenant", "Ann"), ("City", "Oslo")]):
        book.merge(line, 0, line, 1, name)
        book.merge(line, 2, line, 5, value)
    assert lines(book) == ["Tenant | Ann", "City | Oslo"]


def test_a_merge_of_the_whole_sheet_costs_nothing():
    book = Xlsx()
    book.merge(0, 0, 0, 1, "Notice")
    content = rewritten(
        book.saved(), lambda xml: xml.replace('"A1:B1"/></m', '"A1:XFD1048576"/></m')
    )
    assert read(content).text == "# Sheet\n\nNotice"


@pytest.mark.parametrize("build", [files.xlsx, files.xls])
@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (1.5625, "[h]:mm", "37:30"),
        (-0.0625, "[h]:mm", "-1:30"),
        (0.01, "mm:ss", "14:24"),
        (0.0625, "[mm]", "90"),
        (12, '0 "kg"', "12 kg"),
        (12, r"General\ \k\m", "12 km"),
        (21, "0°", "21°"),
        (5, '0"%"', "5%"),
        (-5, '0" in";0" out"', "5 out"),
        (1234567, '#,##0,"K"', "1,235K (1234567)"),
        (1.5, "# ?/?", "1 1/2"),
        (5551234, "000-0000", "555-1234"),
        (1234.567, "#,##0.00;[Red]-#,##0.00", "1234.567"),
        (1234.5, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_)', "1234.5 $"),
        (45717, "dd/mm/yyyy", "2025-03-01"),
    ],
)
def test_a_number_keeps_what_its_format_says(build, value, number_format, text):
    assert read(build([[value]], {"A1": number_format})).blocks[-1].text == text


def test_struck_text_is_left_out_and_an_exponent_is_marked(book):
    filled(book, FEES).write(1, 2, 90, is_struck=True)
    book.rich(1, 1, "🐕 are ", "struck", "not ", "allowed")
    book.rich(2, 1, "10", "raised", "4", " spaces")
    found = read(book.saved())
    assert found.text.splitlines()[-2:] == [
        "Item: Pets | Rule: 🐕 are allowed",
        "Item: Bikes | Rule: 10^4 spaces | Fee: 5",
    ]
    assert found.warnings == STRUCK


def test_fonts_are_read_from_texts_that_are_stored_in_their_cells():
    text = CellRichText(TextBlock(InlineFont(strike=True), "90"), "30 days")
    found = read(files.xlsx([[text]]))
    assert (found.blocks[-1].text, found.warnings) == ("30 days", STRUCK)


def test_what_is_hidden_is_marked(book):
    filled(book, FEES).hide(2, 1)
    assert lines(book)[1:] == [
        "Item: Pets | Rule: ask (hidden) | Fee: 90",
        "Item: Bikes | Rule: shed | Fee: 5 (hidden row)",
        *("", "# Old (hidden sheet)", "", "Draft"),
    ]


def test_a_formula_that_was_never_calculated_is_named(book):
    filled(book, [*FEES, ["Total"]]).formula(3, 2, "SUM(C2:C3)")
    found = read(book.saved())
    assert found.text.endswith("Item: Total")
    assert "no saved value were left out: C4." in found.warnings[0]


def test_a_saved_result_is_read_even_if_it_is_zero_or_empty():
    book = Xlsx()
    for column, result in enumerate([95, 0]):
        book.sheet.write_formula(0, column, "=D9", None, result)
    empty = '<c r="C1" t="str"><f>D9</f><v></v></c></row>'
    found = read(rewritten(book.saved(), lambda xml: xml.replace("</row>", empty)))
    assert (found.blocks[-1].text, found.warnings) == ("95 | 0", [])
    assert "B1" in read(files.xlsx([["Sum", "=1+1"]])).warnings[0]


def test_comments_name_their_cells():
    book = openpyxl.Workbook()
    for row in FEES:
        book.active.append(row)
    book.active["C2"].comment = Comment("Ana:\nRises in May.", "Ana")
    book.active["F9"].comment = Comment("Check these.", "Bo")
    assert [it.written for it in read(files.saved(book.save)).blocks if it.kind == Kind.NOTE] == [
        "Comment by Ana: On cell C2 (Pets, Fee: 90): Rises in May.",
        "Comment by Bo: On cell F9: Check these.",
    ]


def test_a_comment_in_an_xls_file_names_its_cell(monkeypatch):
    def record(kind, body):
        return struct.pack("<HH", kind, len(body)) + body

    # xlwt writes no comments, so their records are added before the sheet's end.
    comment = (
        record(0x5D, struct.pack("<5H12x4x", 0x15, 18, 0x19, 1, 0))
        + record(0x1B6, struct.pack("<HH6xHH4x", 0, 0, 5, 16))
        + record(0x3C, b"\0Rises")
        + record(0x3C, struct.pack("<HH4xHH4x", 0, 0, 5, 0))
        + record(0x1C, struct.pack("<5HB", 1, 2, 0, 1, 3, 0) + b"Ana\0")
    )
    book = filled(Xls(), FEES)
    data = book.sheet.get_biff_data()
    monkeypatch.setattr(book.sheet, "get_biff_data", lambda: data[:-4] + comment + data[-4:])
    assert lines(book)[-1] == "Comment by Ana: On cell C2 (Pets, Fee: 90): Rises"


def test_a_thread_is_read_in_place_of_its_notice_for_older_programs():
    book = filled(Xlsx(), FEES)
    book.sheet.write_comment("A2", "[Threaded comment] Your version…", {"author": "tc={1}"})
    links = "".join(
        f'<Relationship Id="{it}" Type="urn:x/{it}" Target="/xl/{it}.xml"/>'
        for it in ("person", "threadedComment")
    )
    added = {
        "xl/person.xml": (
            '<a><person id="1" displayName="Ana"/><person id="2" displayName="Bo"/></a>'
        ),
        "xl/threadedComment.xml": (
            '<all><threadedComment ref="A2" personId="2"><text>Cats too?</text></threadedComment>'
            '<threadedComment ref="A2" personId="1"><text>Yes.</text></threadedComment></all>'
        ),
    }
    end = "</Relationships>"
    found = read(rewritten(book.saved(), lambda xml: xml.replace(end, links + end), added))
    assert [block.written for block in found.blocks[2:]] == [
        "Comment by Bo: On cell A2 (Item: Pets): Cats too?",
        "Comment by Ana: On cell A2 (Item: Pets): Yes.",
    ]


def test_a_text_box_is_read_and_only_a_large_picture_is_named():
    def with_picture(padding):
        book = filled(Xlsx(), FEES)
        book.sheet.insert_textbox("E2", "Fees exclude tax.")
        picture = io.BytesIO(files.picture("Plan", "PNG") + bytes(padding))
        book.sheet.insert_image("E9", "plan.png", {"image_data": picture})
        return read(book.saved())

    assert with_picture(0).text.endswith("Fees exclude tax.")
    assert with_picture(0).warnings == []
    assert with_picture(50_000).warnings == ["A picture in the sheet “Sheet” was not read."]


def test_a_strict_workbook_reads_the_same():
    def strict(xml):
        usual = r"schemas\.openxmlformats\.org/(spreadsheetml|officeDocument|drawingml)/2006"
        return re.sub(usual, r"purl.oclc.org/ooxml/\1", xml)

    content = filled(Xlsx(), FEES).saved()
    assert read(rewritten(content, strict)) == read(content)


def test_a_workbook_with_only_names_of_sheets_is_empty(book):
    with pytest.raises(AppError, match="empty"):
        read(book.saved())
