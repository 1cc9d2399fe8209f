"""Tells when a question names a document, and does not merely use the words of its title."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from apps.core.terms import STOP_WORDS

GENERIC_WORDS = frozenset(
    """attachment copy data doc docs document documents draft example export file files final
    image important info information list log meeting misc new note notes old page paper readme
    report sample scan sheet stuff summary temp test text todo untitled upload vault version
    """.split()  # noqa: SIM905
)

_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+")
_QUOTED = re.compile(r"""(?<!\w)["“'‘`«]([^"”'’`»]{1,300})["”'’`»]""")
_KINDS = ("document", "doc", "file", "pdf", "spreadsheet")


@dataclass(frozen=True)
class Wording:
    """A question, prepared for many names to be looked for in it."""

    words: frozenset[str]
    spaced: str
    quotations: frozenset[str]

    @classmethod
    def of(cls, question: str) -> "Wording":
        words = _words(question)
        quotations = (" ".join(_words(quoted)) for quoted in _QUOTED.findall(question))
        return cls(frozenset(words), f" {' '.join(words)} ", frozenset(quotations))

    def mentions(self, name: str) -> bool:
        if f" {name} " not in self.spaced:
            return False
        return (
            _is_distinctive(name)
            or name in self.quotations
            or any(f" {cue} " in self.spaced for cue in _cues(name))
        )


def names_of(title: str, file_name: str) -> dict[str, str]:
    """What the document may be called, each with the word to file it under."""
    stem = file_name.rpartition(".")[0]
    spellings = (_words(name) for name in (title, file_name, stem))
    return {" ".join(words): max(words, key=len) for words in spellings if words}


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def _is_distinctive(name: str) -> bool:
    content = [word for word in name.split() if word not in STOP_WORDS]
    # A single character is a numeral or part of an unspaced word, and counts as half.
    length = sum(1 if len(word) > 1 else 0.5 for word in content)
    return length >= 1.5 and any(w not in GENERIC_WORDS and not w.isdigit() for w in content)


def _cues(name: str) -> Iterator[str]:
    for kind in _KINDS:
        yield from (f"{kind} {verb} {name}" for verb in ("called", "named", "titled"))
        yield from (f"{article} {name} {kind}" for article in ("the", "my", "our"))
    if not GENERIC_WORDS.issuperset(name.split()):
        yield from (f"my {name}", f"our {name}")
