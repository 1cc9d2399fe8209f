import re
from itertools import pairwise

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from apps.language.citations import (
    MarkerFilter,
    check_citations,
    cited_numbers,
    markers_before_stops,
    renumber,
    strip_markers,
)
from tests.retrieval.factories import SourceFactory

SOURCES = [SourceFactory(number=1), SourceFactory(number=2)]
PROSE = ["[", "]", "1", "2", "9", ",", " ", "-", "a", ".", "\n", "[1]", "[9]"]


def texts(pieces):
    return st.lists(st.sampled_from(pieces), max_size=30).map("".join)


@pytest.mark.parametrize(
    ("text", "checked", "cited"),
    [
        ("It is 800 [2].", "It is 800 [2].", [2]),
        ("It is 800 [9].", "It is 800.", []),
        ("Both [1, 2] and [2][1].", "Both [1][2] and [2][1].", [1, 2]),
        ("Some [1][9] and [9][2].", "Some [1] and [2].", [1, 2]),
        ("All [1-2]", "All [1][2]", [1, 2]),
        ("It is 800 euros[2].", "It is 800 euros[2].", [2]),
        ("押金是八百[2]。", "押金是八百[2]。", [2]),
        ("押金是800[2]。", "押金是800[2]。", [2]),
        ("| 800 euros[2] |\n\nDue[1]  \n", "| 800 euros[2] |\n\nDue[1]  \n", [1, 2]),
        ("~~~\nx: [7]\n~~~\nSee [7].", "~~~\nx: [7]\n~~~\nSee.", []),
        ("````\n```\nx: [7]\n````\nSee [1].", "````\n```\nx: [7]\n````\nSee [1].", [1]),
        ("It is 800 ([2]).", "It is 800 ([2]).", [2]),
        ("According to [2], it is due.", "According to [2], it is due.", [2]),
        ("Use `items[0]` or ``a[2]`` [1].", "Use `items[0]` or ``a[2]`` [1].", [1]),
        ("```\nx = a[7]\n```\nSee [7].", "```\nx = a[7]\n```\nSee.", []),
        ("A stray ` mark [9]\nand [1]", "A stray ` mark\nand [1]", [1]),
        ("In [2024] a [link](url) [", "In [2024] a [link](url) [", []),
    ],
)
def test_only_markers_that_point_at_a_source_are_kept(text, checked, cited):
    result, sources = check_citations(text, SOURCES)
    assert result == checked
    assert [source.number for source in sources if source.cited] == cited


@pytest.mark.parametrize(
    "text",
    [
        "Take disks[4] last; the range is [0, 5].",
        "Take disks[1] first, and grid[2][7] next.",
        "The interval is [1, 2].",
        "Open ports [1, 80] and pages [1-9].",
        "Set x = [7], or [[9], [3]].",
        "Then use retries[9].",
        "See [7](https://example.com), ![7](a.png) or [this][7].\n\n[7]: https://example.com",
        "Agent [007] has desk [01] and [1,001] files.",
        "Add the vector [1, 1] to it.",
        "Call np.array([7]), sum([1, 2]) or rows()[7] first.",
        'Send {"ids": [1, 2], "pages": [7]}.',
    ],
)
def test_other_brackets_stay_as_written_and_cite_nothing(text):
    assert check_citations(text, SOURCES) == (text, [])
    assert renumber(text, SOURCES) == (text, {})


@settings(max_examples=300)
@given(
    texts([*PROSE, "`", "```", "~", "~~~", "(", ":", "|", " is", "x" * 39]),
    st.lists(st.integers(0, 60)),
)
def test_a_stream_gives_the_same_text_however_it_is_cut(text, cuts):
    markers = MarkerFilter(SOURCES)
    pieces = [text[start:end] for start, end in pairwise([0, *sorted(cuts), None])]
    streamed = "".join(map(markers.feed, pieces)) + markers.flush()
    assert streamed == check_citations(text, SOURCES)[0]


@given(texts(["[1]", "[9]", "[2]", " [7]", " due ", ". ", "\n"]))
def test_no_unknown_marker_survives(text):
    checked, _ = check_citations(text, SOURCES)
    assert set(re.findall(r"\[(\d{1,3})\]", checked)) <= {"1", "2"}


@given(texts(PROSE))
@example("[[9]7]")
@example("[1 [9]]")
def test_dropping_a_marker_never_makes_another(text):
    checked, _ = check_citations(text, SOURCES)
    assert cited_numbers(checked) <= cited_numbers(text)


def test_plain_words_are_not_held_back():
    assert MarkerFilter(SOURCES).feed("The deposit is") == "The deposit is"


def test_markers_are_renumbered_as_they_appear():
    assert renumber("A [2]. B [7]. C [1, 2].", SOURCES) == ("A [1]. B. C [2][1].", {2: 1, 1: 2})


@given(texts(PROSE))
def test_a_documents_own_brackets_cite_nothing(text):
    assert check_citations(text, [SourceFactory(number=1, excerpt=text)]) == (text, [])


def test_a_sources_own_reference_survives_beside_our_marker():
    sources = [SourceFactory(number=n, excerpt="For four hours [2] or so [3].") for n in (1, 2)]
    text = "It takes four hours [2], the audit [3] found [1]. See also [9]."
    checked, cited = check_citations(text, sources)
    assert checked == "It takes four hours [2], the audit [3] found [1]. See also."
    assert [source.number for source in cited] == [1]


def test_a_sources_index_is_not_renumbered_whatever_stands_before_its_name():
    sources = [SourceFactory(number=n, excerpt="copy(disks[2], log)") for n in (1, 2)]
    text = "Start with **disks[2]** [1]."
    assert renumber(text, sources) == (text, {1: 1})


def test_markers_are_read_and_stripped_in_every_form():
    text = "Rent [1, 2] is due [4-6] in [2024]."

    assert cited_numbers(text) == {1, 2, 4, 5, 6}
    assert strip_markers(text) == "Rent is due in [2024]."


def test_late_markers_move_into_their_sentence():
    assert markers_before_stops("It is 800. [1][2] Pay it.[3]") == "It is 800 [1][2]. Pay it[3]."
