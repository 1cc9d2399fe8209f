import random

import pytest

from apps.formats.documents.layout.direction import logical_order
from apps.formats.documents.types import Kind
from tests.formats.documents.pdf_files import (
    IMAGE,
    document,
    edited,
    glyphs,
    line,
    read,
    runs,
    table,
    text,
)

# In Courier, "not" lies between x = 114 and 132.
PETS = text(60, 700, "Pets are not allowed.", font="C")
SENTENCE = "The tenant keeps the flat in good order and reports all damage."


def blocks_of(*pages, **options):
    return [block.written for block in read(document(*pages, **options)).blocks]


@pytest.mark.parametrize(
    ("seen", "typed"),
    [
        (".םילקש 4,500 םה תוריכשה ימד", "דמי השכירות הם 4,500 שקלים."),
        ("תיביר 5% םע Bank Leumi ךרד םולשת", "תשלום דרך Bank Leumi עם 5% ריבית"),
        ("שדוחל (סמ ללוכ) ריחמה", "המחיר (כולל מס) לחודש"),
        ("שדוחל )סמ ללוכ( ריחמה", "המחיר (כולל מס) לחודש"),
        ("The words םלוע םולש mean hello", "The words שלום עולם mean hello"),
        ("ﻡﻻﺴ 45 ﺮﻌﺴﻟﺍ", "السعر 45 سلام"),
    ],
)
def test_right_to_left_text_reads_as_it_was_typed(seen, typed):
    assert blocks_of(glyphs(550, 700, seen)) == [typed]


def test_a_right_to_left_table_begins_at_the_right():
    rows = [["שם", "עיר", "מחיר"], ["דנה", "חיפה", "003"], ["יוסי", "", "54"]]
    page = "".join(
        glyphs(550 - 100 * x, 700 - 16 * y, cell[::-1])
        for y, row in enumerate(rows)
        for x, cell in enumerate(row)
    )
    assert blocks_of(page)[0].endswith("שם: דנה | עיר: חיפה | מחיר: 300\nשם: יוסי | מחיר: 45")


def test_any_words_and_numbers_come_back_in_their_order():
    rng = random.Random(1)
    for _ in range(200):
        others = rng.choices(["שלום", "12.50", "7%", "New York", "Windows 10"], k=4)
        words = [it for other in others for it in ("בית", other)]
        seen = " ".join(it if it.isascii() else it[::-1] for it in reversed(words))
        assert "".join(seen[at] for at in logical_order(seen, from_right=True)) == " ".join(words)


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        (["Up to 10", ("4", 4), ", no more"], "Up to 10^4, no more"),
        (["x", ("n+1", 4)], "x^(n+1)"),
        (["The 1", ("st", 4), " of May"], "The 1st of May"),
        (["H", ("2", -2), "O and 101", ("2", -2)], "H2O and 101_2"),
        (["It is due.", ("7", 4)], "It is due. (note 7)"),
    ],
)
def test_raised_and_lowered_text_keeps_its_meaning(parts, expected):
    assert blocks_of(runs(60, 700, *parts)) == [expected]


def test_a_footnote_follows_the_paragraph_with_its_mark():
    page = runs(60, 700, "It costs 250", ("2", 4), " for 10", ("2", 4), " units.")
    page += text(60, 650, SENTENCE) + runs(60, 90, ("2", 4), "Without tax.")
    cited = "It costs 250 (note 2) for 10^2 units."
    assert blocks_of(page) == [cited, "Footnote 2: Without tax.", SENTENCE]


@pytest.mark.parametrize(
    ("drawing", "annotations"),
    [
        (line(114, 703, 132, 703), []),
        ("114 702.5 18 0.6 re f", []),
        ("", ["/Subtype/StrikeOut/Rect[0 0 600 790]/QuadPoints[114 709 132 709 114 697 132 697]"]),
    ],
    ids=["line", "bar", "annotation"],
)
def test_struck_text_is_left_out(drawing, annotations):
    found = read(document(PETS + drawing, annotations=annotations))
    assert (found.text, found.warnings) == ("Pets are allowed.", ["Struck-out text was left out."])


def test_a_strike_may_cover_part_of_a_word():
    assert blocks_of(text(60, 700, "9030 days", font="C") + line(60, 703, 72, 703)) == ["30 days"]


@pytest.mark.parametrize(
    "drawing",
    [line(114, 698.5, 132, 698.5), line(20, 703, 590, 703), "q 1 1 0 rg 114 697 18 12 re f Q\n"],
    ids=["underline", "rule", "highlight"],
)
def test_other_lines_strike_nothing(drawing):
    found = read(document(drawing + PETS))
    assert (found.text, found.warnings) == ("Pets are not allowed.", [])


@pytest.mark.parametrize(
    "hidden",
    [
        text(60, 600, "Secret", before="3 Tr"),
        text(60, 600, "Secret", before="1 g"),
        text(60, 600, "Secret", size=0.3),
        text(60, 600, "Secret") + "55 595 60 16 re f",
    ],
    ids=["unpainted", "white", "tiny", "blacked out"],
)
def test_invisible_text_is_left_out(hidden):
    found = read(document(PETS + hidden))
    assert (found.text, found.warnings) == ("Pets are not allowed.", ["Hidden text was left out."])


@pytest.mark.parametrize(
    ("behind", "paint"),
    [
        ("0 590 612 30 re f", "1 g"),
        (IMAGE.format(612, 792), "1 g"),
        (IMAGE.format(612, 792), "3 Tr"),
    ],
    ids=["white on black", "white on a picture", "the OCR layer of a scan"],
)
def test_text_that_only_seems_invisible_is_kept(behind, paint):
    found = read(document(f"{behind}\n{text(60, 600, f'{SENTENCE} {SENTENCE}', before=paint)}"))
    assert (found.text, found.warnings) == (f"{SENTENCE} {SENTENCE}", [])


def test_a_large_picture_is_named_and_a_logo_is_not():
    found = read(document(PETS + IMAGE.format(60, 40), PETS + IMAGE.format(400, 300)))
    assert found.warnings == ["Pictures on page 2 were not read."]


@pytest.mark.parametrize("kind", ["Text", "FreeText", "Highlight"])
def test_a_comment_follows_the_paragraph_beside_it(kind):
    comment = f"/Subtype/{kind}/Rect[500 695 520 715]/T(Ana)/Contents(And fish?)"
    found = blocks_of(PETS + text(60, 600, SENTENCE), annotations=[comment])
    assert found == ["Pets are not allowed.", "Comment by Ana: And fish?", SENTENCE]


def test_type_shows_the_headings_and_the_title():
    page = text(60, 700, "Lease", 20) + text(60, 670, "1 Rent", 14) + text(60, 650, SENTENCE)
    page += text(60, 620, "Deposit", font="B") + text(60, 608, SENTENCE)
    page += text(60, 580, "Never sublet.", font="B")
    found = read(document(page))
    assert found.title == "Lease"
    assert [it.written for it in found.blocks] == [
        *["# Lease", "## 1 Rent", SENTENCE, "### Deposit", SENTENCE, "Never sublet."]
    ]


def test_one_heading_of_several_and_leftover_metadata_are_no_title():
    pages = [text(60, 700, name, 14) + text(60, 670, SENTENCE) for name in ("Rent", "Pets")]
    assert (
        read(edited(document(*pages), lambda it: it.add_metadata({"/Title": "Memo"}))).title == ""
    )


def test_the_outline_shows_a_heading_in_ordinary_type():
    content = document(text(60, 700, "Parking") + table([[SENTENCE]] * 3, [60], 670, 12))
    found = read(edited(content, lambda it: it.add_outline_item(title="Parking", page_number=0)))
    assert [it.kind for it in found.blocks] == [Kind.HEADING, Kind.PARAGRAPH]


def test_items_keep_their_numbers_and_their_depth():
    page = text(60, 700, "2.") + text(85, 700, "The landlord services the lift and the")
    page += text(85, 688, "Vaillant boiler.") + text(85, 676, "(a) Once a year")
    page += text(60, 664, "3.") + text(85, 664, "Keys")
    first = "2. The landlord services the lift and the Vaillant boiler."
    assert blocks_of(page) == [first, "  (a) Once a year", "3. Keys"]


def test_code_keeps_its_lines():
    code = text(60, 660, "if late:", font="C") + text(84, 648, "fees[2] += 1", font="C")
    assert blocks_of(text(60, 700, SENTENCE) + code)[1] == "```\nif late:\n    fees[2] += 1\n```"


def test_running_text_is_kept_once_and_page_numbers_not_at_all():
    pages = [
        text(60, 760, "Acme Ltd", font="B")
        + text(60, 700, SENTENCE)
        + text(300, 40, f"Page {at} of 3")
        for at in (1, 2, 3)
    ]
    assert blocks_of(*pages) == [SENTENCE, "Page header: Acme Ltd", SENTENCE, SENTENCE]


def test_a_watermark_stays_out_of_the_sentence():
    mark = f"q 0.7 0.7 -0.7 0.7 200 300 cm {text(0, 0, 'DRAFT', 60)} Q\n"
    page = text(60, 700, "The rent is due on the") + mark + text(60, 688, "first day.")
    assert blocks_of(page) == ["The rent is due on the first day.", "DRAFT"]


@pytest.mark.parametrize(
    "note",
    [text(60, 90, "2", 8) + text(77, 90, "Without tax.", 8), text(60, 90, "2Without tax.", 8)],
    ids=["after a tab", "with no space"],
)
def test_a_footnotes_own_number_need_not_be_raised(note):
    page = runs(60, 700, "The deposit for the flat is 900", ("2", 4), ".") + note
    assert blocks_of(page) == [
        "The deposit for the flat is 900 (note 2).",
        "Footnote 2: Without tax.",
    ]


def test_a_stacked_fraction_is_read_in_its_sentence():
    stack = text(121, 708, "1") + text(121, 694, "3") + line(119, 704, 129, 704)
    page = text(60, 700, "The share is") + stack + text(133, 700, "of the cost.")
    assert blocks_of(page) == ["The share is 1/3 of the cost."]


def test_the_rule_over_a_total_is_no_fraction_bar():
    page = text(60, 708, "Rent") + text(90, 708, "45") + line(88, 704, 104, 704)
    assert "/" not in "".join(blocks_of(page + text(60, 694, "Total") + text(90, 694, "45")))


def test_an_items_number_may_touch_its_text():
    assert blocks_of(text(60, 700, "1.First") + text(60, 688, "2.Second")) == [
        "1. First",
        "2. Second",
    ]
