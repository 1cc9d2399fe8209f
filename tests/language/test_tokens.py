from hypothesis import given, settings
from hypothesis import strategies as st

from apps.language.tokens import tokens, without_words, words


def test_words_keep_their_signs_and_part_at_a_change_of_script():
    assert words("C++ or C#, issue#12, किराया, iPhone手机") == [
        "C++",
        "or",
        "C#",
        "issue",
        "12",
        "किराया",
        "iPhone",
        "手机",
    ]


def test_only_whole_words_are_taken_out():
    assert without_words("Die Diele, die", frozenset({"die"})) == " Diele, "


@settings(derandomize=True)
@given(st.text())
def test_tokens_hold_every_letter_once(text):
    assert list(filter(str.isalnum, "".join(tokens(text)))) == list(filter(str.isalnum, text))
