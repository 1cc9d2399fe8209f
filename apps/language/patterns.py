"""Prepares a turn for the patterns that read it."""

import re

from apps.language.normalize import fold_prose
from apps.language.remembering import remembered

_END_LENGTH = 400


def any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(rf"\b(?:{pattern})" for pattern in patterns))


def tidied(text: str) -> str:
    """On one line, and with plain apostrophes."""
    return " ".join(text.replace("’", "'").split())


def ends_of(text: str, length: int, joiner: str = " ") -> str:
    """What is asked stands at the start or the end; the middle of a long turn is pasted text."""
    return tidied(f"{text[:length]}{joiner}{text[-length:]}" if len(text) > 2 * length else text)


@remembered
def read_ends(question: str) -> str:
    return fold_prose(ends_of(question, _END_LENGTH, joiner=". "))
