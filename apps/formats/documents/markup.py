"""One walk over HTML, OpenDocument and Office XML, which differ mostly in their tag names."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from lxml import etree

from apps.formats.documents import tabular

Element = Any

_WIDEST_SPAN = 100
_LONGEST_DATA_CELL = 1000
_SPACES = re.compile(r"\s+")
_BLANK_LINES = re.compile(r"\n{3,}")


@dataclass(frozen=True)
class Dialect:
    paragraphs: set[str]
    skipped: set[str]
    table: str
    row: str
    cells: set[str]
    # Empty elements that stand for a character.
    characters: Mapping[str, str] = field(default_factory=dict)
    # If set, only these elements hold text.
    text_holders: set[str] = field(default_factory=set)
    # An XPath from a cell to the number of columns that it takes.
    width: str = "1"


def parse_xml(content: bytes) -> Element:
    try:
        return etree.fromstring(content, etree.XMLParser(resolve_entities=False, no_network=True))
    except etree.XMLSyntaxError as error:
        if error.code == etree.ErrorTypes.ERR_NO_MEMORY:
            raise MemoryError from error
        raise


def text_of(element: Element, dialect: Dialect) -> str:
    lines = "".join(_walk(element, dialect)).split("\n")
    return _BLANK_LINES.sub("\n\n", "\n".join(" ".join(line.split()) for line in lines)).strip()


def _walk(element: Element, dialect: Dialect) -> Iterator[str]:
    name = name_of(element)
    if not name or name in dialect.skipped:
        return
    if name in dialect.characters:
        yield dialect.characters[name]
    if name == "pre":
        yield f"\n\n{''.join(element.itertext())}\n\n"
    elif name == dialect.table and (table := _table(element, dialect)):
        yield f"\n\n{table}\n\n"
    else:
        is_block = name in dialect.paragraphs or name in dialect.cells
        yield "\n\n" * is_block
        yield from _contents(element, dialect)
        yield "\n\n" * is_block


def _contents(element: Element, dialect: Dialect) -> Iterator[str]:
    holds_text = not dialect.text_holders or name_of(element) in dialect.text_holders
    if holds_text and element.text:
        yield _SPACES.sub(" ", element.text)
    for child in element:
        yield from _walk(child, dialect)
        if holds_text and child.tail:
            yield _SPACES.sub(" ", child.tail)


def _table(table: Element, dialect: Dialect) -> str:
    """Empty for a table that only lays out a page, which is then read as paragraphs."""
    if any(name_of(inner) == dialect.table for inner in table.iterdescendants()):
        return ""
    grid = list(_grid(table, dialect))
    if any(len(cell) > _LONGEST_DATA_CELL for row in grid for cell in row):
        return ""
    captions = [text_of(caption, dialect) for caption in _nearest(table, {"caption"}, dialect)]
    return "\n".join([*captions, tabular.render_cells(grid)]).strip()


def _grid(table: Element, dialect: Dialect) -> Iterator[list[str]]:
    """A cell that spans rows is repeated in each, so that no later cell slips a column."""
    spanning: dict[tuple[int, int], str] = {}
    width_of = etree.XPath(f"string({dialect.width})")
    for line, row in enumerate(_nearest(table, {dialect.row}, dialect)):
        cells: list[str] = []
        for cell in _nearest(row, dialect.cells, dialect):
            while (line, len(cells)) in spanning:
                cells.append(spanning.pop((line, len(cells))))
            text = text_of(cell, dialect)
            is_repeated = any("repeated" in name for name in cell.attrib)
            for value in [text, *[text * is_repeated] * (_span(width_of(cell)) - 1)]:
                for below in range(1, _span(cell.get("rowspan", ""))):
                    spanning[line + below, len(cells)] = value
                cells.append(value)
        yield cells


def _span(value: str) -> int:
    return min(int(value), _WIDEST_SPAN) if value.isdecimal() else 1


def _nearest(element: Element, names: set[str], dialect: Dialect) -> Iterator[Element]:
    for child in element:
        if name_of(child) in names:
            yield child
        elif name_of(child) not in dialect.skipped:
            yield from _nearest(child, names, dialect)


def name_of(element: Element) -> str:
    """Without its namespace. Comments and processing instructions have none."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""
