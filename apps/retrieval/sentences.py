"""Cuts a passage into pieces that can be quoted alone: sentences, list items and table rows."""

import re
from collections.abc import Iterator

Span = tuple[int, int]

_BREAK = re.compile(r"""(?<=[.!?…])["'”’)\]]*(?:\[\d+\])*(\s+)|(?<=[。！？])(\s*)|(\s*\n\s*)""")
_ABBREVIATION = re.compile(
    r"(?:\b(?:[A-Z]|Mr|Mrs|Ms|Dr|Prof|St|Mt|Jr|Sr|No|Nr|Fig|Gen|Rev|Lt|Col|vs|ca?|approx)"
    r"|\.[A-Za-z]|^\d{1,2})\.$"
)
_HEADING = re.compile(r"#+ [^\n]*|[^\W\d]+(?:[ '&-]+[^\W\d]+){0,4}|.*[:?？]", re.S)
_LONGEST = 400
_LONGEST_LEAD_IN = 120


def split(text: str) -> list[Span]:
    spans = _with_lead_ins(text, list(_sentences(text)))
    pieces = (piece for span in spans for piece in _shortened(text, *span))
    return [(start, end) for start, end in pieces if any(map(str.isalnum, text[start:end]))]


def _sentences(text: str) -> Iterator[Span]:
    start = len(text) - len(text.lstrip())
    for found in _BREAK.finditer(text, start):
        end, following = found.span(found.lastindex or 0)
        if _is_break(text[start:end], text[end:following], text[following : following + 200]):
            yield start, end
            start = following
    if text[start:].strip():
        yield start, len(text.rstrip())


def _is_break(before: str, gap: str, after: str) -> bool:
    if not before:
        return False
    if "\n" not in gap:
        return not after[:1].islower() and not _ABBREVIATION.search(before)
    # A line that goes on in lower case was only wrapped, unless it is a row with a label.
    is_row = ": " in after.partition("\n")[0][:40] or " | " in after.partition("\n")[0]
    return gap.count("\n") > 1 or is_row or not after[:1].islower() or before[-1] in ".!?"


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
