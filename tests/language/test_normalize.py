import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.core.text import estimate_tokens, truncate_to_tokens
from apps.language.normalize import normalize, question_hash


@pytest.mark.parametrize(
    "variant",
    [
        "what is escrow",
        "  WHAT  is\tescrow ?! ",
        "Ｗｈａｔ ｉｓ ｅｓｃｒｏｗ？",
        "Hi, please what is escrow?",
        "What is es\u200bcrow.",
    ],
)
def test_form_is_folded(variant):
    assert question_hash(variant) == question_hash("What is escrow?")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("What is Sam like?", "What is Sam?"),
        ("What is C++?", "What is C#?"),
        ("What is 10²?", "What is 102?"),
        ("What is 5!?", "What is 5?"),
        ("Hello Kitty's age?", "Kitty's age?"),
        ("?", "..."),
    ],
)
def test_meaning_is_kept(one, other):
    assert question_hash(one) != question_hash(other)


@given(st.lists(st.text("abcXYZ019é", min_size=1), min_size=1))
def test_case_and_spacing_never_matter(words):
    assert normalize(" ".join(words) + "?") == normalize("\n ".join(words).upper())


@given(st.text(), st.integers(0, 40))
def test_truncation_keeps_to_its_budget_and_only_cuts_the_end(text, tokens):
    kept = truncate_to_tokens(text, tokens)

    assert estimate_tokens(kept) <= tokens
    assert text.startswith(kept.removesuffix("…"))
