"""Raised text, which is an exponent, part of a word or the mark of a footnote."""

import re
from collections.abc import Sequence
from dataclasses import replace

from apps.formats.documents.layout.geometry import Span, usual_size

# Noncharacters, which enclose raised text until the whole page is known.
RAISED, RAISED_END = "\ufdd0", "\ufdd1"

_RAISED = re.compile(f"{RAISED}([^{RAISED_END}]*){RAISED_END}")
_NOTE_START = re.compile(rf"(?:{RAISED}(\w{{1,3}}|[*†‡]+){RAISED_END}|(\d{{1,3}})[.)]? ) ?(?=\S)")
_PART_OF_WORD = re.compile(r"(?i)st|nd|rd|th|e|er|re|ème|tm|[\W_ºª]*")
_BASE_OF_POWER = re.compile(r"(?:(?<![\d.,])10|(?<![^\W\d])(?:[^\W\d]|[kcdm]m|ft))$")
_END_OF_PHRASE = re.compile(r"(?:[^\W\d]{4}|[.,;:!?\"”’])$")
_NUMBERS = re.compile(r"\d{1,3}(?:[,–-] ?\d{1,3})*")
_SHORT = re.compile(r"-?\d+(?:\.\d+)?|\w")


def reference(mark: str) -> str:
    return f"(note {mark})"


def with_marks_read(spans: Sequence[Span]) -> list[Span]:
    if not any(RAISED in span.text for span in spans):
        return list(spans)
    size, spans = usual_size(spans), list(spans)
    # For each mark, whether it stands somewhere that an exponent would not.
    is_plain: dict[str, bool] = {}
    notes: dict[str, bool] = {}
    for index, span in enumerate(spans):
        start = _NOTE_START.match(span.text)
        mark = start and (start[1] or (span.size < size and start[2]))
        if start and mark and mark in is_plain:
            notes[mark] = is_plain[mark]
            spans[index] = span = replace(span, text=span.text[start.end() :], note=mark)
        for found in _RAISED.finditer(span.text):
            is_power = _BASE_OF_POWER.search(_before(found))
            for each in found[1].split(",") if found.start() else ():
                is_plain[each] = is_plain.get(each) or not is_power
    return [replace(it, text=_RAISED.sub(lambda at: _read(at, notes), it.text)) for it in spans]


def _read(found: re.Match[str], notes: dict[str, bool]) -> str:
    mark, before = found[1], _before(found)
    is_power = _BASE_OF_POWER.search(before)
    apart = " " if found.string[found.end() :][:1].isalnum() else ""
    if not before.strip():
        return mark + apart
    is_note = mark in notes and not (is_power and notes[mark])
    if is_note or (_NUMBERS.fullmatch(mark) and _END_OF_PHRASE.search(before)):
        return f" {reference(mark)}{apart}"
    if before[-1] == " " or _PART_OF_WORD.fullmatch(mark):
        return mark
    mark = mark.replace("−", "-")
    return f"^{mark}{apart}" if _SHORT.fullmatch(mark) else f"^({mark})"


def _before(found: re.Match[str]) -> str:
    return found.string[max(0, found.start() - 5) : found.start()]
