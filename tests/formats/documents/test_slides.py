import pptx
import pytest
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.opc.package import Part
from pptx.opc.packuri import PackURI

from apps.formats.documents.extract import extract
from apps.formats.documents.left_out import HIDDEN, STRUCK
from apps.formats.documents.types import Block, Kind
from tests.formats import files
from tests.formats.office_files import rewritten, strict

PLACE = (0, 0, 5_000_000, 3_000_000)


@pytest.fixture
def deck():
    return pptx.Presentation()


def add(deck, title, body=""):
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text, slide.placeholders[1].text = title, body
    return slide


def read(deck, *replacements):
    return extract(rewritten(files.saved(deck.save), *replacements), "pptx", files.LIMITS)


def test_a_slide_without_a_title_does_not_stand_under_the_last(deck):
    add(deck, "Oslo", "90")
    add(deck, "Draft", "80").element.set("show", "0")
    add(deck, "", "70")
    found = read(deck)
    assert found.blocks == [
        Block("Oslo", Kind.HEADING, page=1),
        Block("90", Kind.ITEM, label="-", page=1),
        Block("", Kind.HEADING, page=3),
        Block("70", Kind.ITEM, label="-", page=3),
    ]
    assert (found.title, found.warnings) == ("", ["A hidden slide was left out: slide 2."])


def test_struck_raised_and_hidden_text(deck):
    slide = add(deck, "Limits")
    line = slide.placeholders[1].text_frame.paragraphs[0]
    for text, setting in [
        ("90", {"strike": "dblStrike"}),
        ("10", {}),
        ("4", {"baseline": "30000"}),
    ]:
        run = line.add_run()
        run.text = text
        run.font.bold = False
        slide.element.xpath("//a:rPr")[-1].attrib.update(setting)
    slide.shapes.add_textbox(*PLACE).text = "secret"
    slide.element.xpath("//p:cNvPr")[-1].set("hidden", "1")
    found = read(deck)
    assert (found.text, found.warnings) == ("# Limits\n\n- 10^4", [STRUCK, HIDDEN])


def test_numbered_paragraphs_and_equations(deck):
    add(deck, "Steps", "ONE\nONE\nTWO")
    numbered = (
        '<a:pPr><a:buAutoNum type="alphaLcParenR" startAt="3"/></a:pPr><a:r><a:t>go</a:t></a:r>'
    )
    fraction = '<m xmlns="urn:m"><oMath><f><num><t>1</t></num><den><t>3</t></den></f></oMath></m>'
    found = read(
        deck, ("<a:r><a:t>ONE</a:t></a:r>", numbered), ("<a:r><a:t>TWO</a:t></a:r>", fraction)
    )
    assert found.text == "# Steps\n\nc) go\nd) go\n- 1/3"


def test_tables_and_charts_keep_values_beside_their_names(deck):
    shapes = add(deck, "Staff").shapes
    table = shapes.add_table(3, 2, *PLACE).table
    files.fill(table, [["Team", "Name"], ["Design", "Ann"], ["", "Karl"]])
    table.cell(1, 0).merge(table.cell(2, 0))
    data = CategoryChartData()
    data.categories = ["May", "June", "July"]
    data.add_series("Hires", [4, None, 6])
    shapes.add_chart(XL_CHART_TYPE.PIE, *PLACE, data)
    assert read(deck).text.endswith("Team: Design | Name: Karl\n\nHires | May 4 | July 6")


def test_a_strict_file_reads_like_any_other():
    content = files.slides("Plan", "Costs", notes="Say it")
    found = extract(strict(content), "pptx", files.LIMITS)
    assert found == extract(content, "pptx", files.LIMITS)
    assert found.title == "Plan"


def attach(owner, kind, xml):
    name = PackURI(f"/ppt/{kind.rpartition('/')[2]}.xml")
    return owner.part.relate_to(
        Part(name, "application/xml", owner.part.package, xml.encode()), kind
    )


@pytest.mark.parametrize(
    "comment", ["<text>Too low?</text>", "<txBody><p><r><t>Too low?</t></r></p></txBody>"]
)
def test_a_comment_follows_its_slide(deck, comment):
    attach(deck, RELATIONSHIP_TYPE.COMMENT_AUTHORS, '<list><cmAuthor id="0" name="Ana"/></list>')
    comments = f'<cmLst><cm authorId="0">{comment}</cm></cmLst>'
    attach(add(deck, "Oslo", "90"), RELATIONSHIP_TYPE.COMMENTS, comments)
    assert read(deck).text == "# Oslo\n\n- 90\n\nComment by Ana: Too low?"


def test_the_text_of_smart_art_is_read(deck):
    slide = add(deck, "Steps")
    steps = "".join(f"<pt><t><p><r><t>{it}</t></r></p></t></pt>" for it in ("Plan", "Build"))
    link = attach(slide, RELATIONSHIP_TYPE.DIAGRAM_DATA, f"<dataModel>{steps}</dataModel>")
    frame = f'<p:graphicFrame><relIds r:dm="{link}"/></p:graphicFrame></p:spTree>'
    links = 'xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"'
    found = read(deck, ("</p:spTree>", frame.replace("<relIds", f"<relIds {links}")))
    assert (found.text, found.warnings) == ("# Steps\n\nPlan\n\nBuild", [])


def test_a_subtitle_marks_the_opening_slide(deck):
    deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = "Review"
    add(deck, "Oslo", "90")
    assert read(deck, ("ctrTitle", "title")).title == "Review"
