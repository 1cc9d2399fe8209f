import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.formats.documents.extract import extract
from apps.formats.documents.types import Block, Kind
from apps.providers import registry
from apps.vault import chunking
from tests.formats.files import LIMITS


def sentences(count):
    return " ".join(
        f"Clause {n} says that Tenant {n} keeps the stairs clean." for n in range(count)
    )


def split(text, title="Lease"):
    return [it.text for it in chunking.split([Block(text)], title, registry.embedder())]


def test_paragraphs_stay_apart_and_a_heading_joins_the_next():
    one, two = sentences(5), sentences(6)
    assert split(f"Rules\n\n{one}\n\n{two}") == [f"Rules\n\n{one}", two]


def placed(*blocks, title="Guide"):
    return [(it.heading, it.text) for it in chunking.split(blocks, title, registry.embedder())]


def heading(text, level):
    return Block(text, Kind.HEADING, level)


def test_a_markdown_heading_in_plain_text_begins_a_passage():
    blocks = extract(b"# Pets\n\nNone.\n\n# Keys\n\nTwo.", "txt", LIMITS).blocks
    assert placed(*blocks) == [("Pets", "None."), ("Keys", "Two.")]


def test_a_passage_carries_the_headings_above_it_less_the_title():
    blocks = [heading("Guide", 1), heading("Oslo", 2), heading("Parking", 3), Block("Free.")]
    blocks += [heading("Riga", 2), Block("None."), heading("", 2), Block("Ask us.")]
    assert placed(*blocks) == [("Oslo › Parking", "Free."), ("Riga", "None."), ("", "Ask us.")]


def test_a_heading_with_nothing_under_it_is_not_lost():
    blocks = [heading("Closed on Fridays", 1), heading("Hours", 1), Block("Nine to five.")]
    assert placed(*blocks) == [("", "Closed on Fridays"), ("Hours", "Nine to five.")]


def test_a_note_is_a_passage_apart_that_says_what_it_is():
    note = Block("Should be 900?", Kind.NOTE, label="Comment by Ana")
    assert placed(heading("Rent", 1), Block("It is 800."), note) == [
        ("Rent", "It is 800."),
        ("Rent › Comment by Ana", "Should be 900?"),
    ]


def test_a_list_stays_with_the_sentence_that_introduces_it():
    items = [Block(text, Kind.ITEM, label=f"{n}.") for n, text in enumerate(["Keys", "Bins"], 1)]
    assert placed(Block(f"{sentences(4)} Return:"), *items) == [
        ("", f"{sentences(4)} Return:\n\n1. Keys\n2. Bins")
    ]


def test_long_code_is_cut_between_lines_and_keeps_its_fences_and_indentation():
    lines = [f"    copy(disks[{n}], retries[{n}])" for n in range(90)]
    parts = [text.split("\n") for _, text in placed(Block("\n".join(lines), Kind.CODE))]
    assert len(parts) > 2
    assert {(part[0], part[-1]) for part in parts} == {("```", "```")}
    assert [line for part in parts for line in part[1:-1]] == lines


@pytest.mark.parametrize("text", [sentences(60), textwrap.fill(sentences(60), 72)], ids=len)
def test_a_long_paragraph_is_cut_evenly_between_sentences(text):
    passages = split(f"Rules\n\n{text}")
    assert len(passages) > 2
    assert all(passage.endswith("clean.") for passage in passages)
    assert min(map(len, passages)) > max(map(len, passages)) / 3


def test_no_passage_crosses_a_page():
    pages = [Block("It ends", page=1), Block("here.", page=2)]
    passages = chunking.split(pages, "Lease", registry.embedder())
    assert [(it.text, it.page) for it in passages] == [("It ends", 1), ("here.", 2)]


def test_every_passage_of_a_table_has_whole_rows_with_their_headers():
    rows = "".join(f"part {n},{n}.50,shelf {n}\n" for n in range(200))
    passages = split(extract(f"item,price,place\n{rows}".encode(), "csv", LIMITS).text)
    lines = [line for passage in passages for line in passage.splitlines()]
    assert len(passages) > 5
    assert lines[1:] == [f"item: part {n} | price: {n}.50 | place: shelf {n}" for n in range(200)]


PIECES = ["\n", "\n\n", " ", "# ", sentences(9), "护照怎么申请？" * 30, "x" * 900, "🙂!" * 90, "a|"]


@given(st.lists(st.sampled_from(PIECES) | st.text(), max_size=12), st.text(max_size=300))
def test_passages_fit_the_window_and_lose_nothing(pieces, title):
    text, embedder = "".join(pieces), registry.embedder()
    passages, heading = split(text, title), chunking.lead_of(title, "", embedder)
    assert "".join("".join(passages).split()) == "".join(text.split())
    assert all(embedder.count_tokens(heading + it) <= embedder.max_tokens for it in passages)
