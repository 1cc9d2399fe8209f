"""Running headers, footers and page numbers."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from apps.formats.documents.layout.geometry import (
    Note,
    Page,
    Row,
    Span,
    around,
    rows_of,
    usual_size,
)

_MARGIN = 0.1
# Books and papers set their page numbers further in.
_NUMBER_MARGIN = 0.18
_MOST_ROWS = 3
# Stands for the number of the page.
_PAGE = "\0"
_NUMBER = re.compile(r"\b\d{1,5}\b")
_PAGE_NUMBER = re.compile(r"(?i)[-–— ]*(?:(?:page|p\.) ?)?(\d{1,5})(?: ?(?:/|of) ?\d+)?[-–— ]*")


def without_running_text(pages: Sequence[Page]) -> list[Page]:
    """A running text stays as a note on its first page, since it may be said nowhere else."""
    size = usual_size(span for page in pages for span in page.spans)
    repeats: dict[tuple[str, int, bool], dict[int, Row]] = defaultdict(dict)
    for page in pages:
        for row in _outer_rows(page, size):
            for text, offset in _patterns(row, page):
                repeats[text, offset, row[0].top < page.height / 2][page.number] = row
    dropped: dict[int, set[Span]] = defaultdict(set)
    kept: dict[int, list[Note]] = defaultdict(list)
    for (text, offset, is_header), rows in repeats.items():
        is_page_number = not text and offset == 0 and len(pages) > 1
        if is_page_number or len(rows) >= (2 if len(pages) <= 4 or _PAGE in text else 3):
            first = min(rows)
            if text and not dropped[first].issuperset(rows[first]):
                label = "Page header" if is_header else "Page footer"
                kept[first].append(Note(label, _text(rows[first]), around(rows[first])))
            for number, row in rows.items():
                dropped[number].update(row)
    return [_without(page, dropped[page.number], kept[page.number]) for page in pages]


def _without(page: Page, dropped: set[Span], kept: list[Note]) -> Page:
    spans = [span for span in page.spans if span not in dropped]
    return replace(page, spans=spans, notes=[*page.notes, *kept])


def _outer_rows(page: Page, size: float) -> Iterator[Row]:
    """The rows at the top and at the foot that a gap or their type sets apart from the text."""
    rows = rows_of(page.spans)
    for inwards in (rows, rows[::-1]):
        outer: list[Row] = []
        for row, following in pairwise(inwards[: _MOST_ROWS + 1]):
            step = abs(following[0].middle - row[0].middle) / row[0].height
            heads_table = len(row) >= 3 and len(following) >= 3 and step < 3.5
            is_large = row[0].size > 1.15 * size and not page.is_scanned
            if heads_table or is_large or not _is_in_margin(row, page):
                break
            outer.append(row)
            if step > 2.2 or row[0].size < following[0].size:
                yield from outer
                outer = []


def _is_in_margin(row: Row, page: Page) -> bool:
    margin = _NUMBER_MARGIN if _PAGE_NUMBER.fullmatch(_text(row)) else _MARGIN
    return not margin < row[0].middle / page.height < 1 - margin


def _patterns(row: Row, page: Page) -> Iterator[tuple[str, int]]:
    """What would be the same on each page: all of it, or all but a number that counts pages."""
    text = _text(row)
    if found := _PAGE_NUMBER.fullmatch(text):
        yield "", int(found[1]) - page.number
        return
    yield text, 0
    for found in _NUMBER.finditer(text):
        offset = int(found[0]) - page.number
        # "Invoice 1041" and a bold "Question 2" may also rise by one a page.
        if -50 < offset <= 0 and not all(span.is_bold for span in row):
            yield f"{text[: found.start()]}{_PAGE}{text[found.end() :]}", offset


def _text(row: Row) -> str:
    return " ".join(span.text for span in row)
