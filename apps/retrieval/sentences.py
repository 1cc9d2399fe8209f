"""Cuts a passage into pieces that can be quoted alone: sentences, list items and table rows."""

import re
from collections.abc import Iterator

from apps.vault.extraction.types import CELL_SEPARATOR

Span = tuple[int, int]

_BREAK = re.compile(r"""(?<=[.!?…])["'”’)\]]*(?:\[\d+\])*(\s+)|(?<=[。！？])(\s*)|(\s*\n\s*)""")
_ABBREVIATION = re.compile(
    r"(?:\b(?:[A-Z]|Mr|Mrs|Ms|Dr|Prof|St|Mt|Jr|Sr|No|Nr|Fig|Gen|Rev|Lt|Col|vs|ca?|approx)"
    r"|\.[A-Za-z]|^\d{1,2})\.$"
)
_HEADING = re.compile(r"#+ [^\n]*|[^\W\d]+(?:[ '&-]+[^\W\d]+){0,4}|.*[:?？]", re.S)
_ITEM = re.compile(r"[-*•#]|\d+[.)] |[\w -]{1,30}: ")
_SHORTEST_WRAPPED = 60
_LONGEST = 500
_LONGEST_LEAD_IN = 120


def split(text: str) -> list[Span]:
    spans = _with_lead_ins(text, list(_sentences(text)))
    pieces = (piece for span in spans for piece in _shortened(text, *span))
    return [(start, end) for start, end in pieces if any(map(str.isalnum, text[start:end]))]


def is_row(text: str) -> bool:
    return CELL_SEPARATOR in text


def _sentences(text: str) -> Iterator[Span]:
    start = len(text) - len(text.lstrip())
    for found in _BREAK.finditer(text, start):
        end, following = found.span(found.lastindex or 0)
        if end > start and _is_break(text, start, end, following):
            yield start, end
            start = following
    if text[start:].strip():
        yield start, len(text.rstrip())


def _is_break(text: str, start: int, end: int, following: int) -> bool:
    before, after = text[start:end], text[following:].partition("\n")[0]
    line_ends = text.count("\n", end, following)
    if is_row(before) or is_row(after):
        return line_ends > 0
    if not line_ends:
        return not after[:1].islower() and not _ABBREVIATION.search(before)
    if line_ends > 1 or before[-1] in ".!?" or _ITEM.match(after):
        return True
    # A long line without a full stop was only wrapped, and so was one that goes on in lower case.
    return len(before.rpartition("\n")[2]) < _SHORTEST_WRAPPED and not after[:1].islower()


def _with_lead_ins(text: str, spans: list[Span]) -> Iterator[Span]:
    """A heading, a label or a question says little without what follows it."""
    lead_in = None
    for index, (start, end) in enumerate(spans):
        first = start if lead_in is None else lead_in
        is_short = end - first <= _LONGEST_LEAD_IN
        if is_short and index + 1 < len(spans) and _HEADING.fullmatch(text[start:end]):
            lead_in = first
        else:
            lead_in = None
            yield first, end


def _shortened(text: str, start: int, end: int) -> Iterator[Span]:
    while end - start > _LONGEST:
        window = (start + _LONGEST // 2, start + _LONGEST)
        cuts = (text.rfind(mark, *window) + len(mark) - 1 for mark in ("; ", ", ", " "))
        cut = next((cut for cut in cuts if cut >= window[0]), window[1])
        yield start, cut
        start = end - len(text[cut:end].lstrip())
    yield start, end
