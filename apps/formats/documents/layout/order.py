"""Puts the lines of a page in reading order."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, takewhile
from statistics import median

from apps.formats.documents.layout.geometry import Span, rows_of
from apps.formats.documents.layout.hyphens import UNSPACED

_FEWEST_COLUMN_LINES = 3
_LINES_SAMPLED = 60


def columns_of(spans: Sequence[Span]) -> Iterator[list[Span]]:
    """The page in reading order, cut wherever prose goes on at the top of another column."""
    ordered, start = _in_reading_order(spans), 0
    for index in range(1, len(ordered)):
        if _begins_column(ordered, index):
            yield ordered[start:index]
            start = index
    yield ordered[start:]


def is_prose(lines: Sequence[Span]) -> bool:
    """Unlike the cells of a table, whose rows must stay together, its sentences run on."""
    return _is_wordy(lines) and sum(_runs_on(line.text) for line in lines) >= len(lines) / 4


def _is_wordy(lines: Sequence[Span]) -> bool:
    counts = [_word_count(line.text) for line in lines]
    return len(counts) >= _FEWEST_COLUMN_LINES and median(counts) >= 4


def _runs_on(text: str) -> bool:
    """Whether it can be the rest of a sentence, also in a script without capitals."""
    return text[:1].isalpha() and not text[0].isupper()


def _word_count(text: str) -> int:
    return len(text) // 3 if UNSPACED.match(text) else len(text.split())


def _begins_column(spans: Sequence[Span], index: int) -> bool:
    last, first = spans[index - 1], spans[index]
    rise = (last.top - first.top) / first.height
    if rise < 2 or first.left < last.right:
        return False
    earlier = reversed(spans[max(0, index - _LINES_SAMPLED) : index])
    left = takewhile(lambda it: it.right <= first.left and it.bottom > first.top, earlier)
    right = takewhile(lambda it: it.left >= last.right, spans[index : index + _LINES_SAMPLED])
    sides = [_whole_lines(left), _whole_lines(right)]
    # A wrapped cell is prose too, but not a long stretch of it.
    is_tall = rise > 12 and (any(map(is_prose, sides)) or all(map(_is_wordy, sides)))
    return is_tall or all(map(is_prose, sides))


def _whole_lines(spans: Iterable[Span]) -> list[Span]:
    """A narrow column's justified lines fall apart at their wide spaces."""
    return [replace(row[0], text=" ".join(it.text for it in row)) for row in rows_of(spans)]


def _in_reading_order(lines: Sequence[Span]) -> list[Span]:
    """Most files draw text in reading order. Some draw straight across their columns."""
    margins = Counter(round(line.left / 3) * 3 - 3 for line in lines)
    for gutter in sorted(
        at for at, count in margins.most_common(8) if count >= _FEWEST_COLUMN_LINES
    ):
        if _is_drawn_across(lines, gutter):
            return list(_by_column(lines, gutter))
    return list(lines)


def _is_drawn_across(lines: Sequence[Span], gutter: float) -> bool:
    left = [line for line in lines if line.right <= gutter]
    right = [line for line in lines if line.left >= gutter]
    if not (is_prose(left) and is_prose(right)):
        return False
    sides = [line.left >= gutter for line in lines if not line.left < gutter < line.right]
    crossings = sum(one != other for one, other in pairwise(sides))
    return crossings > min(len(left), len(right)) * 0.9 or (crossings == 1 and sides[0])


def _by_column(lines: Sequence[Span], gutter: float) -> Iterator[Span]:
    right: list[Span] = []
    for line in sorted(lines, key=lambda line: (round(line.top), line.left)):
        if line.left >= gutter:
            right.append(line)
            continue
        if line.right > gutter:
            yield from _in_reading_order(right)
            right = []
        yield line
    yield from _in_reading_order(right)
