import pytest

from apps.language.turns.corrections import is_correction


@pytest.mark.parametrize(
    ("turn", "expected"),
    [
        ("That's not right", True),
        ("No, that’s wrong. It is 950.", True),
        ("Hmm, that isn't correct", True),
        ("You're mistaken", True),
        ("Wrong!", True),
        ("Your answer is out of date", True),
        ("I don't think that's true", True),
        ("Das stimmt nicht", True),
        ("That's right", False),
        ("That's not wrong", False),
        ("What is wrong with my code?", False),
        ("Wrong number calls: how do I block them?", False),
        ("Is it wrong to lie?", False),
        ("How do I say “that's not right” in Spanish?", False),
    ],
)
def test_corrections(turn, expected):
    assert is_correction(turn) is expected
