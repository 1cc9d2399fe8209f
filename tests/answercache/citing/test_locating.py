from hypothesis import given
from hypothesis import strategies as st

from apps.answercache.citing.locating import Piece, joined, locate

RULE = "Refunds are paid within five days. Ask at the desk."
OTHER = "Parking is free for guests on weekdays."


def found_in(*texts, old=None, heading=""):
    return locate(old or Piece(RULE), [Piece(text, heading) for text in texts])


def test_a_passage_that_moved_or_shares_a_chunk_is_the_same():
    assert (found_in(OTHER, RULE).is_same, found_in(OTHER, RULE).at) == (True, 1)
    shared = found_in(f"{OTHER}\n\n{RULE}\n\n{OTHER}")
    assert (shared.is_same, shared.piece.text) == (True, RULE)


def test_words_added_to_its_own_paragraph_are_a_change():
    for text in (f"{RULE} Sale items are excluded.", f"No {RULE}", RULE.replace("five", "ten")):
        found = found_in(OTHER, text)
        assert (found.is_same, found.piece.text) == (False, text)


def test_the_same_words_under_another_heading_do_not_stand_in_for_it():
    changed = RULE.replace("five", "ten")
    found = locate(Piece(RULE, "Pro"), [Piece(RULE, "Free"), Piece(changed, "Pro")])
    assert (found.is_same, found.piece.text) == (False, changed)
    assert not found_in(RULE, old=Piece(RULE, "Pro"), heading="Free").is_same


def test_a_rewritten_section_is_found_by_its_heading_and_a_removed_one_is_not():
    assert found_in(OTHER) is None
    assert found_in() is None
    assert found_in(OTHER, old=Piece(RULE, "Refunds"), heading="Refunds").piece.text == OTHER


def test_a_changed_passage_that_was_cut_in_two_is_found_whole():
    first, second = "Refunds are paid within five days of the request.", "Ask for one at the desk."
    found = found_in(OTHER, f"Most {first}", second, old=Piece(f"{first} {second}"))
    assert found.piece.text == f"Most {first}\n\n{second}"


@given(st.integers(2, 5), st.integers(2, 5), st.integers(0, 3))
def test_a_long_paragraph_may_be_cut_anywhere(old_size, new_size, at):
    sentences = [f"Rule {n} is about item{n} and thing{n}." for n in range(20)]

    def cut(size):
        return [Piece(" ".join(sentences[n : n + size])) for n in range(0, 20, size)]

    old = joined(cut(old_size), at, at)
    found = locate(old, cut(new_size))
    assert (found.is_same, found.at) == (True, at * old_size // new_size)
    sentences[at * old_size] = sentences[at * old_size].replace(" is ", " is not ")
    assert not locate(old, cut(new_size)).is_same
