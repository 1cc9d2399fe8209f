import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.formats.documents.extract import extract
from apps.formats.documents.types import Section
from apps.providers import registry
from apps.vault import chunking
from tests.formats.files import LIMITS


def sentences(count):
    return " ".join(
        f"Clause {n} says that Tenant {n} keeps the stairs clean." for n in range(count)
    )


def split(text, title="Lease"):
    return [it.text for it in chunking.split([Section(text)], title, registry.embedder())]


def test_paragraphs_stay_apart_and_a_heading_joins_the_next():
    one, two = sentences(5), sentences(6)
    assert split(f"Rules\n\n{one}\n\n{two}") == [f"Rules\n\n{one}", two]


def test_a_markdown_heading_begins_a_passage():
    assert split("# Pets\n\nNone.\n\n# Keys\n\nTwo.") == ["# Pets\n\nNone.", "# Keys\n\nTwo."]


@pytest.mark.parametrize("text", [sentences(60), textwrap.fill(sentences(60), 72)], ids=len)
def test_a_long_paragraph_is_cut_evenly_between_sentences(text):
    passages = split(f"Rules\n\n{text}")
    assert len(passages) > 2
    assert all(passage.endswith("clean.") for passage in passages)
    assert min(map(len, passages)) > max(map(len, passages)) / 3


def test_no_passage_crosses_a_page():
    pages = [Section("It ends", 1), Section("here.", 2)]
    assert chunking.split(pages, "Lease", registry.embedder()) == pages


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
    passages, heading = split(text, title), chunking.heading_of(title, embedder)
    assert "".join("".join(passages).split()) == "".join(text.split())
    assert all(embedder.count_tokens(heading + it) <= embedder.max_tokens for it in passages)
