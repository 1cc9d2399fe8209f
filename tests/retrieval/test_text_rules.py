import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.core.terms import identifiers, index_terms, terms
from apps.retrieval import sentences, titles
from apps.retrieval.wording import read_request, search_text


@pytest.mark.parametrize(
    "request_text",
    [
        "Check my notes on the boiler warranty",
        "Could you please search my documents for the boiler warranty",
        "According to my documents, the boiler warranty",
        "What do my notes say about the boiler warranty",
        "what does the file I uploaded say about the boiler warranty",
        "Look in my files and tell me about the boiler warranty",
        "What did I write about the boiler warranty",
        "Is there anything in my vault about the boiler warranty",
        "the boiler warranty, based on my uploaded files",
        "Tell me about the boiler warranty",
    ],
)
def test_instructions_are_not_searched_for(request_text):
    assert search_text(request_text) == "the boiler warranty"


@pytest.mark.parametrize(
    "text", ["How many notes are in an octave?", "Who signed in the document room?", "in my notes"]
)
def test_a_question_without_instructions_is_left_alone(text):
    assert search_text(text) == text


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        ("Summarise my lease.", "my lease"),
        ("Can you give me a short summary of “Q3 plan”?", "Q3 plan"),
        ("What does Q3 plan say?", "Q3 plan"),
        ("What's in budget.xlsx?", "budget.xlsx"),
        ("Explain everything about the lease", "the lease"),
        ("What are the key points?", ""),
    ],
)
def test_a_request_for_an_overview_is_recognised(text, subject):
    request = read_request(text)
    assert (request.wants_overview, request.subject) == (True, subject)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Dr. J. Lee paid 3.50 euros. She left!", ["Dr. J. Lee paid 3.50 euros.", "She left!"]),
        ("A line that was\nwrapped. Next.", ["A line that was\nwrapped.", "Next."]),
        ("wifi: heron\ndoor code: 4471", ["wifi: heron", "door code: 4471"]),
        ("# Pets\n\nCats are fine. Dogs are not.", ["# Pets\n\nCats are fine.", "Dogs are not."]),
        ("a: Ltd. One | b: 2\na: x | b: 3", ["a: Ltd. One | b: 2", "a: x | b: 3"]),
        ("押金八百元。租金每月支付。", ["押金八百元。", "租金每月支付。"]),
    ],
)
def test_passages_are_cut_where_a_reader_would(text, expected):
    assert [text[start:end] for start, end in sentences.split(text)] == expected


@given(st.lists(st.sampled_from(["Word", "and", ". ", "\n", " ", " | ", "?", "。", "x" * 300])))
def test_cutting_loses_no_word_and_repeats_none(pieces):
    text = "".join(pieces)
    kept = [text[start:end] for start, end in sentences.split(text)]
    assert list(filter(str.isalnum, "".join(kept))) == list(filter(str.isalnum, text))
    assert all(len(piece) <= 500 for piece in kept)


@given(st.text())
def test_any_text_gives_terms_that_the_index_can_store(text):
    assert all(term and " " not in term and "\x00" not in term for term in index_terms(text))
    assert identifiers(text) <= set(terms(text))


@pytest.mark.parametrize(
    ("one", "other"),
    [("1,200 fees", "1200 fee"), ("Crème", "creme"), ("договора", "договор"), ("A‑17", "a-17")],
)
def test_spellings_of_one_word_give_the_same_terms(one, other):
    assert terms(one) == terms(other)


def test_dates_and_quantities_are_not_identifiers():
    text = "INV-2024-0042 and order 48213 on 2024-03-01: 500mg, 1990s, 1914-1918, 25000, 3.142"
    assert identifiers(text) == {"inv-2024-0042", "48213"}


@pytest.mark.parametrize("title", ["Harbour Trust", "Harbour_Trust_(charity).pdf"])
def test_a_title_is_recognised_in_running_text(title):
    assert titles.name(title) in titles.names_in("She chairs the Harbour Trust in Leith.")
