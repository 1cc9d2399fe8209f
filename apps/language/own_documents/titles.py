"""How text refers to a document by its title."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from apps.language.stop_words import GENERIC_TITLES, STOP_WORDS
from apps.language.terms import terms
from apps.language.tokens import words

_EXTENSION = re.compile(
    r"\.(?:pdf|docx?|pptx?|xlsx?|od[tsp]|rtf|epub|html?|[ct]sv|jsonl?|md|markdown|txt|png|jpe?g"
    r"|eml|mbox|msg|ipynb|zip)$",
    re.IGNORECASE,
)
# "Mercury (planet)" and "Leeds, England" are named without their qualifiers.
_QUALIFIER = re.compile(r"(?<=\S)(?:[ _]\(.*|,[ _].*)")
_LONGEST_NAME = 8
_CHARACTER = re.compile("[\u3040-\u30ff\u3400-\u9fff]")
_QUOTED = re.compile(r"""(?<!\w)["“'‘`«]([^"”'’`»]{1,300})["”'’`»]""")
_KINDS = ("document", "doc", "file", "pdf", "spreadsheet")


@dataclass(frozen=True)
class Mentions:
    """The names that a question uses. To use the words of a title is not yet to name it."""

    words: frozenset[str]
    spaced: str
    quotations: frozenset[str]

    @classmethod
    def of(cls, question: str) -> "Mentions":
        found = _words(question)
        quotations = (" ".join(_words(quoted)) for quoted in _QUOTED.findall(question))
        return cls(frozenset(found), f" {' '.join(found)} ", frozenset(quotations))

    def includes(self, name: str) -> bool:
        if f" {name} " not in self.spaced:
            return False
        return (
            _is_distinctive(name)
            or name in self.quotations
            or any(f" {cue} " in self.spaced for cue in _cues(name))
        )


def without_extension(title: str) -> str:
    return _EXTENSION.sub("", title)


def search_name(title: str) -> str:
    """The title as terms, under which the index files its document."""
    return " ".join(terms(_QUALIFIER.sub("", without_extension(title)))[:_LONGEST_NAME])


def search_names_in(text: str) -> set[str]:
    """Every name that the text could be using."""
    found = terms(text)
    return {
        " ".join(found[start : start + length])
        for start in range(len(found))
        for length in range(1, _LONGEST_NAME + 1)
    }


def names_of(title: str, file_name: str) -> dict[str, str]:
    """What the document may be called, each with the word to file it under."""
    stem = file_name.rpartition(".")[0]
    spellings = (_words(name) for name in (title, file_name, stem))
    return {" ".join(found): max(found, key=len) for found in spellings if found}


def _words(text: str) -> list[str]:
    return words(_CHARACTER.sub(r" \g<0> ", text.casefold()))


def _is_distinctive(name: str) -> bool:
    content = [word for word in name.split() if word not in STOP_WORDS]
    # A single character is a numeral or part of an unspaced word, and counts as half.
    length = sum(1 if len(word) > 1 else 0.5 for word in content)
    return length >= 1.5 and any(w not in GENERIC_TITLES and not w.isdigit() for w in content)


def _cues(name: str) -> Iterator[str]:
    for kind in _KINDS:
        yield from (f"{kind} {verb} {name}" for verb in ("called", "named", "titled"))
        yield from (f"{article} {name} {kind}" for article in ("the", "my", "our"))
    if not GENERIC_TITLES.issuperset(name.split()):
        yield from (f"my {name}", f"our {name}")
