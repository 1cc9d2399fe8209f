import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.formats.documents.extract import extract
from apps.formats.documents.left_out import HIDDEN, STRUCK
from apps.formats.documents.types import Block, Kind, Unreadable
from apps.formats.documents.web import blocks_of
from tests.formats.files import LIMITS, zipped


@pytest.mark.parametrize(
    ("markup", "warning"),
    [
        ("<del>not</del>", STRUCK),
        ("<strike><b>not</b></strike>", STRUCK),
        ('<span style="TEXT-DECORATION: underline line-through">not</span>', STRUCK),
        ('<style>.c1, .c2{text-decoration:line-through}</style><i class="a c2">not</i>', STRUCK),
        ("<span hidden>not</span>", HIDDEN),
        ('<span style="display : none !important">not</span>', HIDDEN),
        ('<span style="visibility:hidden">not</span>', HIDDEN),
        ('<span style="max-height:0;overflow:hidden">not</span>', HIDDEN),
        ('<style>.x{display:none}</style><span class="x">not</span>', HIDDEN),
    ],
)
def test_struck_and_hidden_text_is_left_out(markup, warning):
    found = blocks_of(f"<p>Pets are {markup} allowed.")
    assert (found.text, found.warnings) == ("Pets are allowed.", [warning])


@pytest.mark.parametrize(
    "sheet", [".a{display:none} .a.open{display:block}", "@media print{.a{display:none}}"]
)
def test_what_a_page_can_show_is_kept(sheet):
    assert blocks_of(f'<style>{sheet}</style><div class="a">Fee</div>').text == "Fee"


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("10<sup>4</sup>, x<sup>n+1</sup>, 10<sup>-</sup><sup>3</sup>", "10^4, x^(n+1), 10^-3"),
        ("1<sup>st</sup> Acme<sup>®</sup> 250<sup>[1]</sup>", "1st Acme® 250[1]"),
        ("H<sub>2</sub>O, 101<sub>2</sub>, log<sub>2</sub>8", "H2O, 101_2, log_2 8"),
        ("2<sup>1</sup>/<sub>3</sub>", "2 1/3"),
        ("<math><mn>2</mn><mfrac><mn>1</mn><mn>3</mn></mfrac></math>", "2 1/3"),
        (
            "<math><semantics><mfrac><mrow><mi>a</mi><mo>+</mo><mn>1</mn></mrow><msqrt><msup>"
            "<mi>b</mi><mn>2</mn></msup></msqrt></mfrac><annotation>tex</annotation></semantics>",
            "(a+1)/(√(b^2))",
        ),
        ('<ol start=3 type=a><li>x<li value=7>y<ol type="I"><li>z', "c. x\ng. y\n  I. z"),
        ("<ol reversed><li>x<li hidden>h</ol><ul><li><p>y<p>z", "2. x\n- y\nz"),
        ("<input type=checkbox checked>Pets <input type=checkbox>Cars", "☒ Pets ☐ Cars"),
        ("Rent<input value=950><select><option>USD<option selected>EUR", "Rent 950 EUR"),
        ("<pre>if a:\n  <b>b</b>()</pre>", "```\nif a:\n  b()\n```"),
        ("<html><body>a</body></html> b", "a b"),
    ],
)
def test_markup_keeps_its_meaning(markup, text):
    assert blocks_of(markup).text == text


@pytest.mark.parametrize(
    ("rows", "last"),
    [
        ("<tr><th>City<th>Fee<tr><td>Oslo<td>90", "City: Oslo | Fee: 90"),
        ("<tr><th>Tenant<td>Ann<tr><th>Rent<td>950", "Rent | 950"),
        (
            "<tr><th rowspan=2>Area<th colspan=2>2025<tr><th>Sales<th>Cost"
            "<tr><td>North<td>110<td>70",
            "Area: North | 2025 Sales: 110 | 2025 Cost: 70",
        ),
        ("<tr><th>Day<th>Am<th>Pm<tr><td>Sun<td colspan=2>shut", "Day: Sun | Am: shut | Pm: shut"),
        ("<tr><th>A<th>B<tr><td>x<td rowspan=2>9<tr><td>y", "A: y | B: 9"),
        ("<tr><th>A<th>B<tr><td>x<td>9<tr hidden><td>y<td>8", "A: x | B: 9"),
        ("<tr><td><h2>News</h2><p>Text", "Text"),
    ],
)
def test_a_row_keeps_its_headers(rows, last):
    assert blocks_of(f"<table>{rows}</table>").text.splitlines()[-1] == last


def test_a_linked_note_follows_its_paragraph():
    page = """<p>It is 250<sup id=r><a href="#n">1</a></sup>.<p>Next.
        <ol><li id=n>Before tax. <a href="#r">↩</a></ol>"""
    assert blocks_of(page).blocks == [
        Block("It is 250 (note 1)."),
        Block("Before tax.", Kind.NOTE, label="Footnote 1"),
        Block("Next."),
    ]


@pytest.mark.parametrize(
    ("page", "title"),
    [
        ("<title>Lease</title><h1>Rent</h1><h1>Pets</h1>", "Lease"),
        ("<title>Lease | Acme</title><h1>Lease</h1>", "Lease"),
        ("<title>Untitled Document</title><h1>Lease</h1>", "Lease"),
        ("<h1>Rent</h1><h1>Pets</h1>", ""),
    ],
)
def test_the_title_is_what_the_page_calls_itself(page, title):
    assert blocks_of(page).title == title


@given(st.lists(st.sampled_from(["table", "tr", "td", "th", "ol", "li", "p", "h2", "pre", "b"])))
def test_no_nesting_of_tags_loses_a_word(tags):
    text = blocks_of("".join(f"<{tag}> w{index}w " for index, tag in enumerate(tags))).text
    assert all(f"w{index}w" in text for index in range(len(tags)))


def test_endless_nesting_is_named_as_the_cause():
    with pytest.raises(Unreadable, match="nested too deeply"):
        blocks_of("<table><tr><td>" * 600 + "x")


@pytest.mark.parametrize("mark", ["<sup>2</sup>", "²"])
def test_a_typed_mark_with_its_note_is_no_exponent(mark):
    body = f"<p>It is 250{mark} for 9 m<sup>2</sup>.<p>Next."
    assert blocks_of(f"{body}<p>{mark}Before tax.").blocks == [
        Block("It is 250 (note 2) for 9 m^2."),
        Block("Before tax.", Kind.NOTE, label="Footnote 2"),
        Block("Next."),
    ]
    assert "note" not in blocks_of(body).text


def book(chapter, **parts):
    content = zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfile full-path="a/book.opf"/></container>',
            "a/book.opf": '<package><item id="1" href="t/1.xhtml"/><itemref idref="1"/></package>',
            "a/t/1.xhtml": chapter,
            **{f"a/{name.replace('_', '.')}": part for name, part in parts.items()},
        }
    )
    return extract(content, "epub", LIMITS)


def test_a_book_follows_its_style_sheets():
    found = book(
        '<link rel="stylesheet" href="../s.css"/><link rel="stylesheet" href="lost.css"/>'
        '<p><i class="a">90</i>30 days, 10<i class="b">4</i> units',
        s_css=".a{text-decoration:line-through} .b{font-size:.58em;position:relative;top:-0.33em}",
    )
    assert (found.text, found.warnings) == ("30 days, 10^4 units", [STRUCK])


def test_a_note_does_not_repeat_its_mark():
    page = '<p>250<sup><a href="#n">1</a></sup></p><aside id="n"><sup>1</sup>Before tax.</aside>'
    assert blocks_of(page).text == "250 (note 1)\n\nFootnote 1: Before tax."


def test_a_large_picture_is_named_unless_it_is_a_logo_or_a_cover():
    large = bytes(60_000)
    pictures = {"plan_png": large, "cover_jpg": large, "logo_png": large, "dot_png": b"1"}
    assert book("<p>See it.", **pictures).warnings == ["An image was not read: “plan.png”."]
    images = (
        f'<img alt="{name}" src="data:image/png;base64,{"A" * size}">'
        for name, size in [("Plan", 80_000), ("Our logo", 80_000), ("Dot", 80)]
    )
    assert blocks_of(f"<p>See it.{''.join(images)}").warnings == ["An image was not read: “Plan”."]
