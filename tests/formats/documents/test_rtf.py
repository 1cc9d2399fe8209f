import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.formats.documents.extract import extract
from apps.formats.documents.left_out import DELETED, HIDDEN, STRUCK
from tests.formats.files import LIMITS

HEAD = (
    r"{\rtf1\ansi\ansicpg1252\deff0{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset204 Arial;}"
    r"{\f2\fcharset2 Symbol;}{\f3\fcharset128 Mincho;}}{\stylesheet{\s1 heading 1;}{\s2 Title;}"
    r"{\*\cs3\strike Gone;}}{\info{\title Template}}{\*\generator Writer;}"
)


def read(body):
    return extract(f"{HEAD}{body}}}".encode("latin-1"), "rtf", LIMITS)


@pytest.mark.parametrize(
    ("left_out", "warning"),
    [
        (r"{\strike not }", STRUCK),
        (r"\striked1 not \striked0 ", STRUCK),
        (r"\cs3 not \plain ", STRUCK),
        (r"\v not \v0 ", HIDDEN),
        (r"{\deleted not\par }", DELETED),
    ],
)
def test_struck_hidden_and_deleted_text_is_left_out(left_out, warning):
    found = read(f"Pets are {left_out}allowed.")
    assert (found.text, found.warnings) == ("Pets are allowed.", [warning])


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (r"10\super 4\nosupersub  of H{\sub 2}O", "10^4 of H2O"),
        (r"caf\'e9 {\f1\'e4\'e0} 5 {\f2 m}g {\f3\'83e}", "café да 5 μg テ"),
        ("one\\\ntwo\\line three", "one\n\ntwo\nthree"),
        ("a{\\pict\\bin3 }\xff{}b", "ab"),
        (r'{\field{\*\fldinst HYPERLINK "http://x.test"}{\fldrslt here}}', "here"),
        (r"{\field{\*\fldinst FORMCHECKBOX{\*\formfield{\fftype1\ffres1}}}}Pets", "☒ Pets"),
        (r"{\mmath{\*\moMath{\mf{\mnum{\mr 1}}{\mden{\i{\mr 3}}}}}{\mmathPict 13}}", "1/3"),
        (r"a{\shp{\*\shpinst{\sp{\sn x}}{\shptxt Box\par}}{\shprslt Box}}b", "ab\n\nBox"),
        (
            r"250{\super\chftn{\footnote\pard{\super\chftn} Before tax.}}"
            r"{\*\atnauthor Ana}{\*\annotation Why?}.\par Next",
            "250 (note 1).\n\nFootnote 1: Before tax.\n\nComment by Ana: Why?\n\nNext",
        ),
        (
            r"{\listtext 2.\tab}\pard\s1 Repairs\par{\listtext 2.1\tab}\pard\ls1\ilvl1 boiler\par"
            r"{\pntext\f2\'b7\tab}\pard valve\par\pard\outlinelevel1 Pets\par",
            "# 2. Repairs\n\n  2.1 boiler\n- valve\n\n## Pets",
        ),
    ],
)
def test_text_keeps_its_meaning(body, text):
    found = read(body)
    assert (found.text, found.warnings) == (text, [])


def test_the_title_comes_from_its_style():
    assert read(r"\s2 Lease\par\pard\s1 Rent\par\pard Due.").title == "Lease"
    assert read("Due.").title == ""


def test_merged_cells_and_stacked_headers_label_every_value():
    rows = [
        r"\clvmgf\cellx10\cellx30\intbl Team\cell 2025\cell",
        r"\clvmrg\cellx10\cellx20\cellx30\intbl\cell Sales\cell Cost\cell",
        r"\clvmgf\cellx10\cellx20\cellx30\intbl Design\cell 1\cell 2\cell",
        r"\clvmrg\cellx10\cellx21\cellx30\intbl\cell 3\cell 4\cell",
    ]
    text = read("".join(rf"\trowd{row}\row" for row in rows) + r"\pard After").text
    assert text.endswith("Team: Design | 2025 Sales: 3 | 2025 Cost: 4\n\nAfter")


@given(st.text(st.characters(categories=["L", "N", "So"]), min_size=1))
def test_any_unicode_text_comes_back(text):
    units = memoryview(text.encode("utf-16")[2:]).cast("h")
    assert read("".join(rf"\u{unit}\'3f" for unit in units)).text == text
