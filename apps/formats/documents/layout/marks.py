"""Raised text, which is an exponent, part of a word or the mark of a footnote."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from apps.core.text import one_line
from apps.formats.documents.layout.geometry import Span, usual_size
from apps.formats.documents.writing import scripts
from apps.formats.documents.writing.scripts import Script, follows_base_of_power

# Noncharacters, which enclose raised and lowered text until the whole page is known.
RAISED, LOWERED, END = "\ufdd0", "\ufdd1", "\ufdd2"

_RAISED = re.compile(f"{RAISED}([^{END}]*){END}")
_NOTE_START = re.compile(
    rf"(?:{RAISED}(\w{{1,3}}|[*†‡]+){END}|(\d{{1,3}})(?:[.)]? |(?=[A-Z][a-z ]))) ?(?=\S)"
)
_LONE_MARK = re.compile(r"\d{1,3}[.)]?")
_SHIFTED = re.compile(f"([{RAISED}{LOWERED}][^{END}]*){END}")
_SCRIPTS = {RAISED: Script.RAISED, LOWERED: Script.LOWERED}
_END_OF_PHRASE = re.compile(r"(?:[^\W\d]{4}|[.,;:!?\"”’])$")
_NUMBERS = re.compile(r"\d{1,3}(?:[,–-] ?\d{1,3})*")


def endnotes_in(spans: Iterable[Span]) -> set[str]:
    """The marks that stand once in the whole text and once before a note, on whatever page."""
    found = [it for span in spans if RAISED in span.text for it in _RAISED.finditer(span.text)]
    starts = Counter(it[1] for it in found if not it.start())
    uses = Counter(it[1] for it in found if it.start() and not follows_base_of_power(it))
    return {mark for mark, count in starts.items() if count == uses[mark] == 1}


def with_marks_read(spans: Sequence[Span], endnotes: set[str]) -> list[Span]:
    if not any(END in span.text for span in spans):
        return list(spans)
    size = usual_size(spans)
    spans = _with_numbers_joined(spans, size)
    # For each mark, whether it stands somewhere that an exponent would not.
    is_plain = dict.fromkeys(endnotes, True)
    notes = dict(is_plain)
    for index, span in enumerate(spans):
        start = _NOTE_START.match(span.text)
        if start and (start[1] in is_plain or (span.size < size and is_plain.get(start[2]))):
            mark = start[1] or start[2]
            notes[mark] = is_plain[mark]
            spans[index] = span = replace(span, text=span.text[start.end() :], note=mark)
        for found in _RAISED.finditer(span.text):
            for each in found[1].split(",") if found.start() else ():
                is_plain[each] = is_plain.get(each) or not follows_base_of_power(found)
    return [replace(it, text=_written(it.text, notes)) if END in it.text else it for it in spans]


def _with_numbers_joined(spans: Sequence[Span], size: float) -> list[Span]:
    """A note in small type may stand a tab away from its number."""
    marks = {
        mark for it in spans for found in _RAISED.findall(it.text) for mark in found.split(",")
    }
    joined: list[Span] = []
    for at, span in enumerate(spans):
        number = spans[at - 1]
        is_number = at and _LONE_MARK.fullmatch(number.text) and number.text.rstrip(".)") in marks
        if is_number and span.size < size and _are_alone_on_line(spans, at):
            joined[-1] = replace(span, left=number.left, text=f"{number.text} {span.text}")
        else:
            joined.append(span)
    return joined


def _are_alone_on_line(spans: Sequence[Span], at: int) -> bool:
    """The span and the one before it, unlike two cells of a table's row."""
    number, span = spans[at - 1], spans[at]
    others = [*spans[max(0, at - 2) : at - 1], *spans[at + 1 : at + 2]]
    is_near = span.is_level_with(number) and 0 < span.left - number.right < 4 * span.height
    return is_near and not any(map(span.is_level_with, others))


def _written(text: str, notes: dict[str, bool]) -> str:
    parts = _SHIFTED.split(_RAISED.sub(lambda found: _as_note(found, notes), text))
    return one_line(
        scripts.joined(
            (part[1:], _SCRIPTS[part[0]]) if at % 2 else (part, Script.NONE)
            for at, part in enumerate(parts)
        )
    )


def _as_note(found: re.Match[str], notes: dict[str, bool]) -> str:
    """Unchanged, unless it is the mark of a note."""
    mark = found[1]
    apart = " " if found.string[found.end() :][:1].isalnum() else ""
    if not found.start():
        return mark + apart
    is_note = mark in notes and not (follows_base_of_power(found) and notes[mark])
    if is_note or (_NUMBERS.fullmatch(mark) and _END_OF_PHRASE.search(_before(found))):
        return f" {scripts.note_reference(mark)}{apart}"
    return found[0]


def _before(found: re.Match[str]) -> str:
    return found.string[max(0, found.start() - 5) : found.start()]
