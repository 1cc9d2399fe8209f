"""Questions that ask for a number or a date, and text that holds one."""

import re

from apps.language.words import Kind, read_words

_ASKS = re.compile(
    r"\bhow (?:many|much|long|often|big|large|far|quickly|soon|old)\b|\bwhen\b(?! (?:i|we|you)\b)"
    r"|\bwhat (?:time|year|percent\w*|date|day)\b",
    re.IGNORECASE,
)


def asks_for_a_figure(question: str) -> bool:
    return _ASKS.search(question) is not None


def has_a_figure(text: str) -> bool:
    return any(word.kind in (Kind.NUMBER, Kind.DATE) for word in read_words(text))
