"""How text refers to a document by its title."""

import re

from apps.core.terms import terms

_EXTENSION = re.compile(
    r"\.(?:pdf|docx?|pptx?|xlsx?|odt|rtf|epub|html?|[ct]sv|jsonl?|md|markdown|txt|png|jpe?g)$", re.I
)
# "Mercury (planet)" and "Leeds, England" are named without their qualifiers.
_QUALIFIER = re.compile(r"(?<=\S)(?:[ _]\(.*|,[ _].*)")
_LONGEST_NAME = 8


def plain(title: str) -> str:
    return _EXTENSION.sub("", title)


def name(title: str) -> str:
    return " ".join(terms(_QUALIFIER.sub("", plain(title)))[:_LONGEST_NAME])


def names_in(text: str) -> set[str]:
    """Every name that the text could be using."""
    words = terms(text)
    return {
        " ".join(words[start : start + length])
        for start in range(len(words))
        for length in range(1, _LONGEST_NAME + 1)
    }
