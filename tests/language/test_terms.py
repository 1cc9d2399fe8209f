import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.language.terms import identifiers, index_terms, terms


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


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("10⁴", "10^4"),
        ("10²³", "10^23"),
        ("12,500¹ euros", "12,500 1 euros"),
        ("the deposit²", "the deposit 2"),
        ("³250", "3 250"),
        ("101₂", "101 2"),
        ("1½ days", "1 1⁄2 days"),
        ("40 km² of CO₂ and C₆H₁₂O₆, １０４", "40 km2 of co2 and c6h12o6, 104"),
    ],
)
def test_a_raised_or_lowered_figure_does_not_join_its_neighbour(written, meant):
    assert terms(written) == terms(meant)
    assert identifiers(written) == identifiers(meant)
