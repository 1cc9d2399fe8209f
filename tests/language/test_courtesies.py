import pytest

from apps.language.courtesies import only_thanks


@pytest.mark.parametrize(
    "message",
    [
        "Thanks, that helps",
        "thank you so much!",
        "Perfect, got it 👍",
        "OK, that’s really useful.",
        "Thanks, that helps me a lot",
        "Thanks for clarifying that!",
        "Thanks for the sabbatical details",
        "Thanks, I'll do that. Have a nice day",
        "Thanks, you're the best",
        "That is exactly what I needed",
    ],
)
def test_thanks_alone_ask_for_nothing(message):
    assert only_thanks(message)


@pytest.mark.parametrize(
    "message",
    [
        "Thanks, and the deposit",
        "Is that good?",
        "What is it",
        "help",
        "",
        "Thanks?",
        "what is needed",
        "is that ok",
        "thanks is it good",
        "Thanks for that now explain parking",
        "Thanks for the help, list the fees",
        "Thanks, do that",
    ],
)
def test_anything_more_or_less_is_not_thanks(message):
    assert not only_thanks(message)
