from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from apps.formats.documents import pieces
from apps.formats.documents.types import Block, Extracted, Kind
from apps.vault import chunking
from apps.vault.indexing import slicing

TEXTS = st.sampled_from(
    ["Short.", "As follows:", "A longer sentence. " * 30 + "End.", "a|b\n" * 90 + "c"]
)
BLOCKS = st.lists(
    st.builds(Block, TEXTS, st.sampled_from([Kind.PARAGRAPH, Kind.TABLE]), page=st.integers(1, 2))
    | st.builds(Block, TEXTS, st.just(Kind.ITEM), label=st.just("-"))
    | st.builds(Block, st.sampled_from(["", "A", "B"]), st.just(Kind.HEADING), st.integers(1, 3)),
    max_size=25,
)


class Words:
    max_tokens = 256

    def count_tokens(self, text):
        return len(text.split())


def sliced(blocks):
    with patch.object(slicing, "SLICE_BYTES", 450), patch.object(pieces, "PIECE_CHARACTERS", 250):
        return list(slicing.parts_of(pieces.in_pieces(blocks)))


def placed_letters(blocks):
    passages = chunking.split(blocks, "Title", Words())
    return [(c, it.heading, it.page) for it in passages for c in "".join(it.text.split())]


@given(BLOCKS)
def test_the_slices_texts_end_to_end_are_the_text(blocks):
    assert "".join(part.text for part in sliced(blocks)) == Extracted(blocks).text


@given(BLOCKS)
def test_every_word_keeps_its_headings_and_page(blocks):
    apart = [each for part in sliced(blocks) for each in placed_letters(part.blocks)]
    assert apart == placed_letters(blocks)


def test_a_long_table_is_cut_between_rows_and_long_code_keeps_its_fences():
    rows = [f"part: {n} | price: {n}.50" for n in range(100)]
    parts = sliced([Block("\n".join(rows), Kind.TABLE)])
    assert len(parts) > 3
    assert [row for part in parts for row in part.text.strip().split("\n")] == rows
    fenced = [part.text.split() for part in sliced([Block("\n".join(rows), Kind.CODE)])]
    assert {(words[0], words[-1]) for words in fenced} == {("```", "```")}
