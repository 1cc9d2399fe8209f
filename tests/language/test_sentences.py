import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.formats.documents.types import CELL_SEPARATOR
from apps.language.sentences import is_row, sentences

PIECES = [
    "Word",
    "a",
    "U.S",
    "1",
    ".",
    ". ",
    "?",
    " ",
    "\n",
    "\r",
    "\xa0",
    '"',
    "(",
    "。",
    "😀",
    "\ud800",
]
LONG_LINE = "The tenant shall keep the garden and the path in good order for"


@pytest.mark.parametrize(
    "expected",
    [
        ["See Fig. 3 of the U.S. report, e.g. this one.", "Mr. Lee paid 3.50 euros."],
        ["2. Open report.PDF in ASP.NET.", "Then close it."],
        ['He said "Go."', "She left!"],
        ["押金八百元。", "租金多少？"],
    ],
)
def test_only_a_full_stop_ends_a_sentence(expected):
    assert sentences(" ".join(expected)) == expected


def test_a_line_ends_a_sentence_unless_it_was_wrapped():
    assert sentences(f"{LONG_LINE}\nMaria Keller.") == [f"{LONG_LINE}\nMaria Keller."]
    assert sentences(f"{LONG_LINE}\n- Maria\n\n---\nPets") == [LONG_LINE, "- Maria", "Pets"]


def test_a_long_title_is_not_joined_to_its_paragraph():
    paragraph = f"{LONG_LINE} {'ever and ' * 10}ever."

    assert sentences(f"{LONG_LINE}\n{paragraph}") == [LONG_LINE, paragraph]


def test_an_extracted_row_is_known_for_one():
    assert is_row(CELL_SEPARATOR.join(["name: Ada", "desk: 4"]))


@settings(max_examples=500, derandomize=True)
@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_text_is_cut_into_trimmed_pieces_that_lose_no_word(text):
    found = sentences(text)

    assert all(each and each == each.strip() for each in found)
    assert list(filter(str.isalnum, "".join(found))) == list(filter(str.isalnum, text))
