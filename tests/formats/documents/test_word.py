import docx as python_docx
import pytest
from docx.shared import Cm

from apps.formats.documents.extract import extract
from apps.formats.documents.left_out import DELETED, HIDDEN, STRUCK
from apps.formats.documents.types import Block, Kind
from tests.formats import files
from tests.formats.office_files import docx, paragraph, run, strict

STYLES = """
<w:style w:styleId="Gone"><w:rPr><w:strike/></w:rPr></w:style>
<w:style w:styleId="Void"><w:basedOn w:val="Gone"/></w:style>
<w:style w:styleId="Loop"><w:basedOn w:val="Loop"/></w:style>
<w:style w:styleId="Titel"><w:name w:val="Title"/></w:style>
<w:style w:styleId="a1"><w:name w:val="Überschrift 2"/></w:style>
<w:style w:styleId="Code"/>
<w:style w:styleId="Part"><w:pPr><w:outlineLvl w:val="0"/><w:numPr><w:numId w:val="1"/></w:numPr>
</w:pPr></w:style>
<w:style w:styleId="Clause"><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>
"""
LEVEL = '<w:lvl w:ilvl="{}"><w:numFmt w:val="{}"/><w:lvlText w:val="{}"/>{}</w:lvl>'
NUMBERING = f"""
<w:abstractNum w:abstractNumId="0">{LEVEL.format(0, "upperRoman", "%1.", "")}
{LEVEL.format(1, "decimal", "%1.%2", '<w:isLgl/><w:pStyle w:val="Clause"/>')}
{LEVEL.format(2, "lowerLetter", "(%3)", "")}{LEVEL.format(3, "bullet", "o", "")}</w:abstractNum>
<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>
<w:num w:numId="2"><w:abstractNumId w:val="0"/>
<w:lvlOverride w:ilvl="0"><w:startOverride w:val="9"/></w:lvlOverride></w:num>
"""


def read(body, **parts):
    return extract(docx(body, styles=STYLES, numbering=NUMBERING, **parts), "docx", files.LIMITS)


def styled(text, style):
    return paragraph(text, f'<w:pStyle w:val="{style}"/>')


def listed(text, level, number=1, more=""):
    numbered = f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{number}"/></w:numPr>'
    return paragraph(text, numbered + more)


def field(code, result="", data=""):
    boundary = '<w:r><w:fldChar w:fldCharType="{}">{}</w:fldChar></w:r>'.format
    return boundary("begin", data) + code + boundary("separate", "") + result + boundary("end", "")


def row(*cells, properties=""):
    parts = (f"<w:tc><w:tcPr>{merge}</w:tcPr>{paragraph(text)}</w:tc>" for text, merge in cells)
    return f"<w:tr><w:trPr>{properties}</w:trPr>{''.join(parts)}</w:tr>"


@pytest.mark.parametrize(
    ("left_out", "warning"),
    [
        (run("not ", "<w:strike/>"), STRUCK),
        (run("not ", '<w:dstrike w:val="true"/>'), STRUCK),
        (run("not ", '<w:rStyle w:val="Void"/>'), STRUCK),
        (run("not ", "<w:vanish/>"), HIDDEN),
        ("<w:del><w:r><w:delText>not </w:delText></w:r></w:del>", DELETED),
        (f"<w:moveFrom>{run('not ')}</w:moveFrom>", DELETED),
    ],
)
def test_struck_hidden_and_deleted_text_is_left_out(left_out, warning):
    found = read(paragraph(run("Pets are ") + left_out + run("allowed.", '<w:strike w:val="0"/>')))
    assert (found.text, found.warnings) == ("Pets are allowed.", [warning])


def test_a_run_can_undo_the_strike_of_its_paragraph_style():
    assert read(styled(run("90") + run("30", '<w:strike w:val="0"/>'), "Void")).text == "30"


def test_formatting_that_a_tracked_change_removed_does_not_count():
    former = "<w:rPrChange><w:rPr><w:strike/></w:rPr></w:rPrChange>"
    assert read(styled(run("30", former), "Loop")).text == "30"


def test_lists_and_headings_have_the_numbers_that_word_shows():
    deleted = listed(
        "<w:del><w:r><w:delText>x</w:delText></w:r></w:del>", 1, more="<w:rPr><w:del/></w:rPr>"
    )
    body = [
        *(styled("Rent", "Part"), styled("due", "Clause"), styled("Repairs", "Part"), deleted),
        *(listed(run("void", "<w:strike/>"), 1), styled("boiler", "Clause"), listed("valve", 2)),
        *(listed("seal", 3), listed("ninth", 0, 2), listed("tenth", 0, 2), listed("plain", 0, 0)),
    ]
    assert [it.written.strip() for it in read("".join(body)).blocks] == [
        *("# I. Rent", "1.1 due", "# II. Repairs", "2.2 boiler", "(a) valve", "- seal"),
        *("IX. ninth", "X. tenth", "plain"),
    ]


def test_headings_are_known_by_name_or_level_and_the_title_by_its_style():
    found = read(
        styled("Lease", "Titel")
        + styled("Rent", "a1")
        + paragraph("Due", '<w:outlineLvl w:val="2"/>')
    )
    assert (found.title, found.text) == ("Lease", "# Lease\n\n## Rent\n\n### Due")


def test_notes_follow_their_paragraph_and_margins_stand_under_no_heading():
    marks = '<w:r><w:footnoteReference w:id="7"/><w:commentReference w:id="0"/></w:r>'
    found = read(
        paragraph(run("It is 250") + marks + run(".")) + paragraph("Next."),
        footnotes=f'<w:footnote w:id="7">{paragraph("Before tax.")}</w:footnote>',
        comments=f'<w:comment w:id="0" w:author="Ana">{paragraph("Why?")}</w:comment>',
        header=paragraph("Acme"),
    )
    assert found.blocks == [
        Block("It is 250 (note 1)."),
        Block("Before tax.", Kind.NOTE, label="Footnote 1"),
        Block("Why?", Kind.NOTE, label="Comment by Ana"),
        Block("Next."),
        Block("", Kind.HEADING),
        Block("Acme"),
    ]


def math(name, **parts):
    inner = "".join(
        f"<m:{part}>{it if it.startswith('<') else f'<m:r><m:t>{it}</m:t></m:r>'}</m:{part}>"
        for part, it in parts.items()
    )
    return f"<m:{name}>{inner}</m:{name}>"


RAISED = '<w:vertAlign w:val="superscript"/>'
BOX = "<w:ffData><w:checkBox><w:default w:val='0'/>{}</w:checkBox></w:ffData>"
MENU = """<w:ffData><w:ddList><w:result w:val="1"/><w:listEntry w:val="Red"/>
<w:listEntry w:val="Blue"/></w:ddList></w:ffData>"""
TEXT_BOX = f"<w:txbxContent>{paragraph('Boxed')}</w:txbxContent>"


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (run("10") + run("4", RAISED), "10^4"),
        (
            run("250") + run("1", RAISED) + run(" euros.") + run("2", RAISED),
            "250 (note 1) euros. (note 2)",
        ),
        (run("5 ") + run("m", '<w:rFonts w:ascii="Symbol"/>') + run("g"), "5 μg"),
        ('<w:r><w:sym w:font="Wingdings" w:char="F0FE"/></w:r>' + run(" Pets"), "☒ Pets"),
        (run("2") + f"<m:oMath>{math('f', num='1', den='3')}</m:oMath>", "2 1/3"),
        (f"<m:oMath>{math('f', num='a+b', den='2c')}</m:oMath>", "(a+b)/(2c)"),
        (f"<m:oMath>{math('sSup', e=math('d', e='1+r'), sup='n-1')}</m:oMath>", "(1+r)^(n-1)"),
        (f"<m:oMath>{math('rad', deg='3', e='27')}</m:oMath>", "27^(1/3)"),
        (
            field("<w:r><w:instrText>IF</w:instrText></w:r>" + field("", run("1")), run("yes")),
            "yes",
        ),
        (field("", data=BOX.format("<w:checked/>")) + field("", data=BOX.format("")), "☒ ☐"),
        (field("", data=MENU), "Blue"),
        (
            run("Name:") + "<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr>"
            f"<w:sdtContent>{run('Click here')}</w:sdtContent></w:sdt>",
            "Name:",
        ),
        (
            run("One ") + f"<w:r><mc:AlternateContent><mc:Choice><w:drawing>{TEXT_BOX}</w:drawing>"
            f"</mc:Choice><mc:Fallback><w:pict>{TEXT_BOX}</w:pict></mc:Fallback>"
            f"</mc:AlternateContent></w:r>{run('line')}",
            "One line\n\nBoxed",
        ),
    ],
)
def test_a_paragraph_keeps_its_meaning(content, text):
    found = read(paragraph(content))
    assert (found.text, found.warnings) == (text, [])


def test_lines_of_code_are_one_block():
    found = read(styled("if a:", "Code") + styled("    b()", "Code"))
    assert found.blocks == [Block("if a:\n    b()", Kind.CODE)]


def test_merged_cells_and_stacked_headers_label_every_value():
    top, below, wide = '<w:vMerge w:val="restart"/>', "<w:vMerge/>", '<w:gridSpan w:val="2"/>'
    rows = [
        row(("Team", top), ("2025", wide)),
        row(("", below), ("Sales", ""), ("Cost", "")),
        row(("Design", top), ("1", ""), ("2", "")),
        row(("", below), ("3", ""), ("4", "")),
        row(("Gone", ""), ("5", ""), ("6", ""), properties="<w:del/>"),
    ]
    last = read(f"<w:tbl>{''.join(rows)}</w:tbl>").text.splitlines()[-1]
    assert last == "Team: Design | 2025 Sales: 3 | 2025 Cost: 4"


def test_a_cell_that_is_only_widened_is_not_repeated():
    wide = '<w:gridSpan w:val="2"/>'
    header = row(("City", ""), ("Fee", wide), properties="<w:tblHeader/>")
    table = f"<w:tbl>{header}{row(('Oslo', ''), ('90', wide))}</w:tbl>"
    assert read(table).text == "City | Fee\nCity: Oslo | Fee: 90"
    form = row(("Rent", ""), ("950", wide)) + row(("Due", ""), ("1", ""), ("May", ""))
    assert read(f"<w:tbl>{form}</w:tbl>").text == "Rent | 950\nDue | 1 | May"


def test_a_strict_file_reads_like_any_other():
    content = docx(styled("Rent", "Part"), styles=STYLES, numbering=NUMBERING)
    assert extract(strict(content), "docx", files.LIMITS).text == "# I. Rent"


@pytest.mark.parametrize(
    ("width", "warnings"), [(10, ["An image was not read: “Picture 1”."]), (2, [])]
)
def test_a_picture_is_named_unless_it_is_as_small_as_a_logo(width, warnings, tmp_path):
    (tmp_path / "a.png").write_bytes(files.picture("", "PNG"))
    document = python_docx.Document()
    document.add_paragraph("See:")
    document.add_picture(str(tmp_path / "a.png"), width=Cm(width))
    assert extract(files.saved(document.save), "docx", files.LIMITS).warnings == warnings


def test_an_embedded_object_is_named():
    body = paragraph(
        run("See") + '<w:r><w:object><o:OLEObject ProgID="Equation.3"/></w:object></w:r>'
    )
    assert read(body).warnings == ["An embedded object was not read: Equation.3."]
