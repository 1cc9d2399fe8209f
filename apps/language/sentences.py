"""Cuts text into sentences. A heading, a list item or a table's row counts as one."""

import re
from collections.abc import Iterator

from sentencex import segment

Span = tuple[int, int]

_LINE = re.compile(r"\S(?:.*\S)?")
_ITEM = re.compile(r"[-*•#]|\d+[.)] |[\w -]{1,30}: ")
_SHORTEST_WRAPPED = 60
# sentencex fails on lone surrogates, and on some spaces other than the plain one.
_BLANK = re.compile(r"[\s\ud800-\udfff]")
# The dot of "2. Pay the rent" or "ASP.NET", which sentencex takes for a full stop.
_NO_FULL_STOP = re.compile(r"(?:(?<=^\d)|(?<=^\d\d))\.|\.(?=[A-Z]\w)")


def sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def sentence_spans(text: str) -> Iterator[Span]:
    """Without the space around them, and without stretches that hold no letter or digit."""
    for offset, end in _unwrapped_lines(text):
        line = _NO_FULL_STOP.sub("_", _BLANK.sub(" ", text[offset:end]))
        for piece in [line] if is_row(line) else segment("en", line):
            if any(map(str.isalnum, piece)):
                yield offset + len(piece) - len(piece.lstrip()), offset + len(piece.rstrip())
            offset += len(piece)


def is_row(text: str) -> bool:
    return " | " in text


def _unwrapped_lines(text: str) -> list[Span]:
    spans: list[Span] = []
    last = ""
    for line in _LINE.finditer(text):
        is_next = spans and text.count("\n", spans[-1][1], line.start()) == 1
        start = spans.pop()[0] if is_next and _goes_on(last, line[0]) else line.start()
        spans.append((start, line.end()))
        last = line[0]
    return spans


def _goes_on(line: str, following: str) -> bool:
    """A long line without a full stop was only wrapped, as was one that goes on in lower case."""
    if is_row(line) or is_row(following) or line[-1] in ".!?" or _ITEM.match(following):
        return False
    # Wrapped lines are of like width, which a long title and its paragraph are not.
    return len(line) >= max(_SHORTEST_WRAPPED, len(following) / 2) or following[0].islower()
