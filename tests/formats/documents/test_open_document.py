import pytest

from apps.core.errors import AppError
from apps.formats.documents.extract import extract
from apps.formats.documents.left_out import DELETED, HIDDEN, STRUCK
from tests.formats.files import LIMITS
from tests.formats.office_files import open_document

STYLE = (
    '<style:style style:name="{}" style:family="{}" {}><style:text-properties {}/></style:style>'
)
LEVELS = """<text:{0} text:level="1" style:num-format="1" style:num-suffix="."/>
<text:{0} text:level="2" style:num-format="a" text:display-levels="2"/>"""
STYLES = "".join(
    [
        STYLE.format("Gone", "text", "", 'style:text-line-through-style="solid"'),
        STYLE.format("Void", "text", 'style:parent-style-name="Gone"', ""),
        STYLE.format("Old", "table-cell", "", 'style:text-line-through-style="solid"'),
        STYLE.format("Unseen", "text", "", 'text:display="none"'),
        STYLE.format("Up", "text", "", 'style:text-position="33% 58%"'),
        STYLE.format("Level", "text", "", 'style:text-position="0% 100%"'),
        STYLE.format("Off", "drawing-page", "", 'presentation:visibility="hidden"'),
        '<text:list-style style:name="L">',
        f"{LEVELS.format('list-level-style-number')}</text:list-style>",
        f"<text:outline-style>{LEVELS.format('outline-level-style')}</text:outline-style>",
    ]
)
COMMENT = """<office:annotation><dc:creator>Ana</dc:creator><dc:date>2026-01-02</dc:date>
<text:p>Why?</text:p></office:annotation>"""


def read(body, kind="text", **parts):
    return extract(open_document(body, STYLES, kind, **parts), "", LIMITS)


def p(text):
    return f"<text:p>{text}</text:p>"


def span(text, style):
    return f'<text:span text:style-name="{style}">{text}</text:span>'


def items(*contents, settings=""):
    inner = "".join(f"<text:list-item>{it}</text:list-item>" for it in contents)
    return f"<text:list {settings}>{inner}</text:list>"


def cell(text, settings=""):
    return f"<table:table-cell {settings}>{p(text)}</table:table-cell>"


def row(*cells, settings=""):
    return f"<table:table-row {settings}>{''.join(cells)}</table:table-row>"


def sheet(*rows):
    return read(f'<table:table table:name="Staff">{"".join(rows)}</table:table>', "spreadsheet")


@pytest.mark.parametrize(
    ("body", "warning"),
    [
        (p(f"Pets are {span('not', 'Void')} allowed."), STRUCK),
        (p(f"Pets are {span('not', 'Unseen')} allowed."), HIDDEN),
        (
            f'<text:section text:display="none">{p("No.")}</text:section>{p("Pets are allowed.")}',
            HIDDEN,
        ),
        (
            f"<text:tracked-changes><text:deletion>{p('not')}</text:deletion></text:tracked-changes>"
            + p("Pets are <text:change/>allowed."),
            DELETED,
        ),
    ],
)
def test_struck_hidden_and_deleted_text_is_left_out(body, warning):
    found = read(body)
    assert (found.text, found.warnings) == ("Pets are allowed.", [warning])


def test_exponents_notes_and_formulas():
    note = f"""<text:note><text:note-citation>1</text:note-citation>
        <text:note-body>{p("Before tax.")}</text:note-body></text:note>"""
    formula = '<draw:frame><draw:object xlink:href="./Object 1"/><draw:image/></draw:frame>'
    found = read(
        p(f"1{span('0', 'Level')}{span('4', 'Up')} or 250{note}{COMMENT} or{formula}"),
        parts={"Object 1/content.xml": "<math><mfrac><mn>1</mn><mn>3</mn></mfrac></math>"},
    )
    assert (
        found.text
        == "10^4 or 250 (note 1) or 1/3\n\nFootnote 1: Before tax.\n\nComment by Ana: Why?"
    )
    assert found.warnings == []


def test_lists_and_headings_have_their_numbers():
    named = 'text:style-name="L"'
    body = [
        '<text:h text:outline-level="1">Rent</text:h><text:h text:outline-level="2">Due</text:h>',
        items(p("one"), p("two") + items(p("sub")), settings=named),
        items(items(p("on")), p("three"), settings=f'{named} text:continue-numbering="true"'),
        items(p("anew"), settings=named),
    ]
    assert [it.written.strip() for it in read("".join(body)).blocks] == [
        *("# 1. Rent", "## 1.a Due", "1. one", "2. two", "2.a sub", "2.b on", "3. three", "1. anew")
    ]


def test_form_controls_give_their_values():
    controls = """<office:forms><form:form><form:text form:id="a" form:current-value="Ann"/>
        <form:checkbox form:id="b" form:label="Pets" form:current-state="checked"/></form:form>
        </office:forms>"""
    body = p('Name<draw:control draw:control="a"/><draw:control draw:control="b"/>')
    assert read(controls + body).text == "Name Ann ☒ Pets"


def test_slides_have_titles_and_notes_unless_they_are_hidden():
    frame = (
        '<draw:frame presentation:class="{}"><draw:text-box>{}</draw:text-box></draw:frame>'.format
    )
    notes = f"<presentation:notes>{frame('notes', p('Say it'))}</presentation:notes>"
    found = read(
        f"<draw:page>{frame('outline', p('90'))}{frame('title', p('Oslo'))}{notes}</draw:page>"
        f'<draw:page draw:style-name="Off">{frame("title", p("Draft"))}</draw:page>'
        f"<draw:page>{frame('outline', p('70'))}</draw:page>",
        "presentation",
    )
    assert [(it.page, it.written) for it in found.blocks] == [
        *((1, "# Oslo"), (1, "90"), (1, "Speaker notes: Say it"), (3, ""), (3, "70"))
    ]
    assert found.warnings == ["A hidden slide was left out: slide 2."]


def test_a_sheet_keeps_merged_cells_and_comments_but_not_struck_cells():
    covered, tall = "<table:covered-table-cell/>", 'table:number-rows-spanned="2"'
    blank = '<table:table-cell table:number-columns-repeated="16000"/>'
    found = sheet(
        row(cell("Team", tall), cell("2025", 'table:number-columns-spanned="2"'), covered, blank),
        row(covered, cell("Sales"), cell("Cost")),
        row(cell("Design", tall), cell("7", 'table:number-columns-repeated="2"')),
        row(covered, cell("8", 'table:style-name="Old"'), cell(f"9{COMMENT}")),
        row(blank, settings='table:number-rows-repeated="1048000"'),
    )
    assert found.text == (
        "# Staff\n\nTeam | 2025 Sales | 2025 Cost\nTeam: Design | 2025 Sales: 7 | 2025 Cost: 7\n"
        "Team: Design | 2025 Cost: 9\n\nComment by Ana: On “Design, 9”: Why?"
    )
    assert (found.title, found.warnings) == ("", [STRUCK])


def test_endless_repeats_are_refused():
    wide = cell("x", 'table:number-columns-repeated="999999999"')
    with pytest.raises(AppError, match="over the limit"):
        sheet(row(wide, settings='table:number-rows-repeated="999999999"'))


def test_numbers_on_a_slide_run_on_through_its_lists():
    lists = "".join(items(p(text), settings='text:style-name="L"') for text in ("one", "two"))
    page = f"<draw:page><draw:frame><draw:text-box>{lists}</draw:text-box></draw:frame></draw:page>"
    assert read(page, "presentation").text == "1. one\n2. two"
