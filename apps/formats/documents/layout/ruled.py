"""Tables whose cells are drawn."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, product

import numpy as np

from apps.formats.documents.layout.geometry import Box, Span, around, rows_of
from apps.formats.documents.layout.table import Table, cell_text, header_count, is_figure

# Rules this near to each other meet, or are one.
_SLACK = 3
_MOST_RULES = 4000
_MOST_CELLS = 10_000
_MOST_LINES_IN_CELL = 30

Place = tuple[int, int]


def ruled_tables(spans: Sequence[Span], rules: Sequence[Box]) -> Iterator[Table]:
    if len(rules) > _MOST_RULES or all(rule.width > rule.height for rule in rules):
        return
    for grid in _grids(rules):
        frame = around(grid)
        if table := _table([span for span in spans if frame.holds(span)], grid, frame):
            yield table
            spans = [span for span in spans if not frame.holds(span)]


def _grids(rules: Sequence[Box]) -> Iterator[list[Box]]:
    """Each set of rules that touch."""
    left, top, right, bottom = np.array([(it.left, it.top, it.right, it.bottom) for it in rules]).T
    is_free = np.ones(len(rules), dtype=bool)
    while is_free.any():
        members = [int(is_free.argmax())]
        is_free[members] = False
        for at in members:
            across = (left <= right[at] + _SLACK) & (right >= left[at] - _SLACK)
            down = (top <= bottom[at] + _SLACK) & (bottom >= top[at] - _SLACK)
            touching = np.flatnonzero(is_free & across & down)
            is_free[touching] = False
            members += touching.tolist()
        if len(members) >= 3:
            yield [rules[at] for at in members]


def _table(spans: Sequence[Span], rules: Sequence[Box], frame: Box) -> Table | None:
    xs = _edges([frame.left, frame.right, *(it.centre for it in rules if it.height > it.width)])
    ys = _edges([frame.top, frame.bottom, *(it.middle for it in rules if it.width > it.height)])
    if len(xs) < 3 or len(ys) < 2 or len(xs) * len(ys) > _MOST_CELLS:
        return None
    owners = _owners(xs, ys, rules)
    cells: dict[Place, list[Span]] = defaultdict(list)
    for span in spans:
        cells[owners[_between(ys, span.middle), _between(xs, span.centre)]].append(span)
    if not _are_cells(cells) or len(cells) < len(set(owners.values())) / 5:
        return None
    places = [[owners[y, x] for x in range(len(xs) - 1)] for y in range(len(ys) - 1)]
    places = [row for y, row in enumerate(places) if any(it[0] == y and it in cells for it in row)]
    texts = {place: cell_text(inside) for place, inside in cells.items()}
    grid = [[texts.get(place, "") for place in row] for row in places]
    count = header_count([[it for place in row for it in cells.get(place, ())] for row in places])
    # A further row of headers lies under a cell that covers several columns.
    count = min(
        count, 1 + next((y for y, row in enumerate(places) if len(set(row)) == len(row)), 0)
    )
    columns = [Box(left, frame.top, right, frame.bottom) for left, right in pairwise(xs)]
    return Table(spans, columns, grid[:count], grid[count:])


def _are_cells(cells: dict[Place, list[Span]]) -> bool:
    """Not so the boxes of a form, a frame around the page, or rules around several rows at once."""
    lines = [rows_of(spans) for spans in cells.values()]
    lists = sum(sum(is_figure(row[-1].text) for row in rows) > 1 for rows in lines)
    divided = sum(any(len(row) > 1 and len(row[0].text) > 3 for row in rows) for rows in lines)
    return (
        len({x for _, x in cells}) > 1
        and max(map(len, lines)) <= _MOST_LINES_IN_CELL
        and not any(span.is_field for spans in cells.values() for span in spans)
        and (not lists or len({y for y, _ in cells}) > 3 * lists)
        and divided < len(cells) / 4
    )


def _owners(xs: Sequence[float], ys: Sequence[float], rules: Sequence[Box]) -> dict[Place, Place]:
    """For each place in the grid, the first place of the merged cell that it belongs to."""
    centres = [(left + right) / 2 for left, right in pairwise(xs)]
    middles = [(top + bottom) / 2 for top, bottom in pairwise(ys)]
    walls: set[Place] = set()
    ceilings: set[Place] = set()
    for rule in rules:
        if rule.height > rule.width:
            rows = range(bisect(middles, rule.top), bisect(middles, rule.bottom))
            walls.update(product(rows, [bisect(centres, rule.centre)]))
        else:
            columns = range(bisect(centres, rule.left), bisect(centres, rule.right))
            ceilings.update(product([bisect(middles, rule.middle)], columns))
    owners: dict[Place, Place] = {}
    for y, x in product(range(len(middles)), range(len(centres))):
        if x and (y, x) not in walls:
            owners[y, x] = owners[y, x - 1]
        else:
            owners[y, x] = owners[y - 1, x] if y and (y, x) not in ceilings else (y, x)
    return owners


def _edges(positions: Iterable[float]) -> list[float]:
    edges: list[float] = []
    for position in sorted(positions):
        if not edges or position - edges[-1] > _SLACK + 1:
            edges.append(position)
    return edges


def _between(edges: Sequence[float], position: float) -> int:
    return bisect(edges, position, 1, len(edges) - 1) - 1
