"""Tables as text. Each row names its own columns, so it can be understood in any chunk."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain, dropwhile, groupby, islice, pairwise, zip_longest
from operator import itemgetter
from statistics import median_high

from apps.formats import tables
from apps.formats.documents.types import CELL_SEPARATOR, Block, Kind, Unreadable
from apps.formats.tables import Row

_MOST_TITLE_ROWS = 10
MOST_HEADER_ROWS = 4
_MOST_CHARACTERS = 200_000_000
_LONGEST_HEADER = 120
_ROWS_TO_JUDGE_BY = 1000
_LINES_IN_A_PIECE = 50
# A short table of two columns is as often a form, whose first row is no header.
_LONGEST_FORM = 500
PERIOD = re.compile(r"(19|20)\d\d([-/]\d\d){0,2}")
_AMOUNT = re.compile(r"[\W\d]*\d[\W\d]*([A-Z]{3})?")


@dataclass(frozen=True)
class Table:
    # Rows above the headers.
    titles: Sequence[Row]
    headers: Sequence[str]
    body: Sequence[Row]

    @property
    def text(self) -> str:
        _check_length(row.cells for row in self.body)
        return "\n".join(self.lines())

    def lines(self, further_rows: Iterable[Row] = ()) -> Iterator[str]:
        labels = [header.rstrip(":") for header in self.headers]
        body = chain(self.body, further_rows)
        lines = chain(
            (_line(row.cells) for row in self.titles),
            [_line([header for header, _ in groupby(self.headers)])],
            (_line(row.cells, () if _is_caption(row) else labels) for row in body),
        )
        return filter(None, lines)


def render_cells(grid: Sequence[Sequence[str]], header_rows: int | None = None) -> str:
    """`header_rows` is how many rows at the top are headers, if the file says. They are guessed
    otherwise. A merged cell's text is expected in each cell that it covers.
    """
    _check_length(grid)
    rows = tables.as_rows(enumerate(grid, start=1))
    width = max((len(row.cells) for row in rows), default=0)
    rows = [_as_banner(row) if _is_one_cell(row, width) else row for row in rows]
    if header_rows is None:
        return render(rows)
    stated = [at for at, row in enumerate(rows) if row.line <= header_rows and not row.is_banner]
    if header_rows and not stated:
        return render(rows)
    positions = range(stated[0], stated[-1] + 1) if stated and width > 1 else range(0)
    return _table(rows, positions).text


def render(rows: Sequence[Row]) -> str:
    return "\n\n".join(table.text for table in tables_in(rows))


def tables_in(rows: Sequence[Row]) -> list[Table]:
    parts = [list(part) for part in _stacked(rows)] or [[]]
    return [_table(part, _header_positions(part)) for part in parts]


def blocks_of(rows: Iterable[Row]) -> Iterator[Block]:
    """Like `tables_in`, for more rows than can be held. Each table comes in pieces."""
    for part in _stacked(rows):
        opening = list(islice(part, _ROWS_TO_JUDGE_BY))
        lines, joint = _table(opening, _header_positions(opening)).lines(part), ""
        while some := list(islice(lines, _LINES_IN_A_PIECE)):
            yield Block(joint + "\n".join(some), Kind.TABLE, continues=bool(joint))
            joint = "\n"


def _check_length(rows: Iterable[Sequence[str]]) -> None:
    # A merged cell is repeated in every row that it covers.
    if sum(len(cell) for cells in rows for cell in cells) > _MOST_CHARACTERS:
        raise Unreadable(f"A table is over the limit of {_MOST_CHARACTERS:,} characters.")


def _table(rows: Sequence[Row], headers: range) -> Table:
    titles, body = rows[: headers.start], rows[headers.stop :]
    return Table(titles, _combined(rows[headers.start : headers.stop]), body)


def _is_caption(row: Row) -> bool:
    return row.is_banner and not any(row.cells[:-1])


def _is_one_cell(row: Row, width: int) -> bool:
    is_repeated = len(row.cells) == width > 1 and len(set(row.cells)) == 1
    return is_repeated and not _AMOUNT.fullmatch(row.cells[0])


def _as_banner(row: Row) -> Row:
    return replace(row, cells=row.cells[:1], is_banner=True)


def _stacked(rows: Iterable[Row]) -> Iterator[Iterator[Row]]:
    """A sheet may hold several tables, each under an empty row and its own headers."""
    for _, part in groupby(_by_table(iter(rows)), key=itemgetter(0)):
        yield map(itemgetter(1), part)


def _by_table(rows: Iterator[Row]) -> Iterator[tuple[int, Row]]:
    ahead, number, length = list(islice(rows, 5)), 0, 0
    while ahead:
        row, *ahead = *ahead, *islice(rows, 1)
        yield number, row
        length += 1
        if length > 1 and len(ahead) > 1 and _starts_table(row, ahead):
            number, length = number + 1, 0


def _starts_table(previous: Row, rows: Sequence[Row]) -> bool:
    last_line = previous.line + sum(cell.count("\n") for cell in previous.cells)
    if rows[0].line == last_line + 1 or not any(map(_AMOUNT.fullmatch, previous.cells)):
        return False
    header, *body = rows[1:] if len(rows[0].cells) == 1 or rows[0].is_banner else rows
    if depth := _stack_depth([header, *body]):
        header, *body = [header, *body][depth - 1 :]
    return (
        bool(body)
        and body[0].line == header.line + 1
        and 1 < len(header.cells) >= len(body[0].cells)
        and any(map(_AMOUNT.fullmatch, body[0].cells))
        and _is_header(header, body[0])
    )


def _line(cells: Sequence[str], headers: Sequence[str] = ()) -> str:
    pairs = zip_longest(headers, cells, fillvalue="")
    labelled: list[str] = []
    for header, cell in pairs:
        text = f"{header}: {cell}" if header else cell
        # A cell may be merged across the same columns as its header.
        if cell and not (header and labelled[-1:] == [text]):
            labelled.append(text)
    return " ".join(CELL_SEPARATOR.join(labelled).split())


def _combined(rows: Sequence[Row]) -> list[str]:
    """Each column's headers from the top down, as in "2025 Sales"."""
    tiers = [row.cells for row in rows if not row.is_banner]
    tiers = [*(_spread(upper, tiers[-1]) for upper in tiers[:-1]), *tiers[-1:]]
    columns = zip_longest(*tiers, fillvalue="")
    return [" ".join(text for text, _ in groupby(filter(None, column))) for column in columns]


def _spread(upper: Sequence[str], lower: Sequence[str]) -> tuple[str, ...]:
    """Without merged cells, a group's name stands only over the first of its columns."""
    padded = [*upper, *[""] * (len(lower) - len(upper))]
    filled: Iterator[str] = accumulate(padded, lambda last, cell: cell or last)
    counts = Counter(filter(None, lower))
    columns = zip_longest(padded, filled, lower, fillvalue="")
    return tuple(group if counts[header] > 1 else own for own, group, header in columns)


def _header_positions(rows: Sequence[Row]) -> range:
    """The first full row, if it reads as headers. Rows above it, or set apart, are titles."""
    width = median_high([len(row.cells) for row in rows if len(row.cells) > 1] or [0])
    if width < 2 or _is_form(rows, width):
        return range(0)
    for index, (row, below) in enumerate(pairwise(rows[: _MOST_TITLE_ROWS + 2])):
        if row.is_banner:
            continue
        if depth := _stack_depth(rows[index : index + MOST_HEADER_ROWS + 1]):
            return range(index, index + depth)
        if _stands_over_headers(rows[index : index + 3]):
            continue
        is_full = len(row.cells) >= width and sum(map(bool, row.cells)) > width / 2
        if is_full and _is_header(row, below):
            return range(index, index + 1)
        if is_full and below.line == row.line + 1:
            break
    return range(0)


def _stands_over_headers(rows: Sequence[Row]) -> bool:
    """A row with gaps, over a row of words with none, over amounts."""
    upper, lower, body = rows[0], rows[1], rows[-1]
    has_gap = "" in dropwhile(lambda cell: not cell, upper.cells)
    is_whole = all(lower.cells) and len(lower.cells) >= len(upper.cells)
    has_amounts = any(map(_AMOUNT.fullmatch, body.cells))
    return has_gap and is_whole and has_amounts and not any(map(_AMOUNT.fullmatch, lower.cells))


def _stack_depth(rows: Sequence[Row]) -> int:
    """How many rows of headers there are, if the first only names groups of columns."""
    groups = 0
    while groups + 2 < len(rows) and _names_groups(rows[groups], rows[groups + 1], rows[-1]):
        groups += 1
    return groups + 1 if groups else 0


def _names_groups(upper: Row, lower: Row, body: Row) -> bool:
    is_next = lower.line <= upper.line + 1 + sum(cell.count("\n") for cell in upper.cells)
    if not is_next or len(upper.cells) < 2 or not _is_header(upper, body):
        return False
    spread = _spread(upper.cells, lower.cells)
    columns = list(zip_longest(spread, lower.cells, body.cells, fillvalue=""))
    divided = [
        right
        for left, right in pairwise(columns)
        if left[0] and left[0] == right[0] and left[1] and right[1] and left[1] != right[1]
    ]
    # Two columns may just share a name, over rows of words.
    is_marked = (
        len({group for group, _, _ in divided}) > 1
        or any(_AMOUNT.fullmatch(value) for _, _, value in divided)
        or columns[0][0] in ("", columns[0][1])
    )
    return bool(divided) and is_marked and _is_header(lower, body)


def _is_form(rows: Sequence[Row], width: int) -> bool:
    return width == 2 and sum(len(cell) + 2 for row in rows for cell in row.cells) < _LONGEST_FORM


def _is_header(row: Row, below: Row) -> bool:
    """Headers are words, or years and dates over values that are neither."""
    return all(
        len(cell) <= _LONGEST_HEADER
        and (
            not _AMOUNT.fullmatch(cell) or (PERIOD.fullmatch(cell) and not PERIOD.fullmatch(value))
        )
        for cell, value in zip_longest(row.cells, below.cells, fillvalue="")
    )
