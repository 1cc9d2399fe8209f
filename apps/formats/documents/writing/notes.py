"""Footnotes that were typed by hand: a raised number in the text, and again before a paragraph."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from apps.formats.documents.types import Block, Kind
from apps.formats.documents.writing import scripts

_RAISED_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_TO_DIGITS = str.maketrans(_RAISED_DIGITS, "0123456789")
_MARK = rf"\^(\d{{1,3}})(?!\.?\d)|([{_RAISED_DIGITS}]{{1,3}})(?![{_RAISED_DIGITS}])"
# Not an isotope, as in ¹⁴C.
_NOTE = re.compile(rf"(?:{_MARK})(?![A-Z][a-z]?\b(?! [a-z]))[.)]? ?(?=\S)")
_CITATION = re.compile(rf"(?<=[^\s{_RAISED_DIGITS}])(?:{_MARK})| \(note (\d+)\)")


def with_typed_notes(blocks: Sequence[Block]) -> Iterator[Block]:
    """Each such note follows the block that cites it. A mark with no note stays an exponent."""
    notes = _notes_by_citing_block(blocks)
    moved = {place for found in notes.values() for place in found.values()}
    for at, block in enumerate(blocks):
        if at in moved:
            continue
        cited = notes.get(at, {})
        yield _citing(block, set(cited)) if cited else block
        for mark, place in cited.items():
            text = _NOTE.sub("", blocks[place].text, count=1)
            yield Block(text, Kind.NOTE, label=scripts.note_label(mark), page=block.page)


def _notes_by_citing_block(blocks: Sequence[Block]) -> dict[int, dict[str, int]]:
    """By a block's place, the places of its notes by their marks."""
    notes: dict[int, dict[str, int]] = {}
    last_cited: dict[str, int] = {}
    for at, block in enumerate(blocks):
        start = _NOTE.match(block.text) if block.kind == Kind.PARAGRAPH else None
        if start and _mark(start) in last_cited:
            notes.setdefault(last_cited.pop(_mark(start)), {})[_mark(start)] = at
        elif block.kind != Kind.CODE:
            found = _CITATION.finditer(block.text)
            last_cited |= {_mark(it): at for it in found if not _is_power(it)}
    return notes


def _citing(block: Block, marks: set[str]) -> Block:
    def written(found: re.Match[str]) -> str:
        is_note = _mark(found) in marks and not _is_power(found)
        return f" {scripts.note_reference(_mark(found))}" if is_note else found[0]

    return replace(block, text=_CITATION.sub(written, block.text))


def _is_power(found: re.Match[str]) -> bool:
    return not found[3] and scripts.follows_base_of_power(found)


def _mark(found: re.Match[str]) -> str:
    return next(filter(None, found.groups())).translate(_TO_DIGITS)
