import pytest

from apps.language.courtesies import only_thanks


@pytest.mark.parametrize(
    "message",
    ["Thanks, that helps", "thank you so much!", "Perfect, got it 👍", "OK, that’s really useful."],
)
def test_thanks_alone_ask_for_nothing(message):
    assert only_thanks(message)


@pytest.mark.parametrize(
    "message", ["Thanks, and the deposit", "Is that good?", "What is it", "help", "", "Thanks?"]
)
def test_anything_more_or_less_is_not_thanks(message):
    assert not only_thanks(message)
