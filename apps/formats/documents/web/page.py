"""Walks a page and writes what it shows."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import takewhile

from apps.formats.documents import left_out
from apps.formats.documents.types import Block, Kind
from apps.formats.documents.web import contents, footnotes
from apps.formats.documents.web.styles import Sheet, Styles, look_of
from apps.formats.documents.writing import equations, grids, scripts, writer
from apps.formats.documents.writing.numerals import numeral, whole
from apps.formats.documents.writing.writer import PLAIN, Look, Writer
from apps.formats.documents.xml_tree import Element, name_of

_BLOCKS = {
    *("address", "article", "aside", "blockquote", "caption", "center", "dd", "details", "div"),
    *("dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "legend"),
    *("main", "p", "section", "summary", "td", "th", "tr"),
}
_SKIPPED = {
    *("", "script", "style", "template", "noscript", "nav", "svg", "iframe", "rt", "rp", "xml"),
    *("title", "datalist"),
}
_NUMERALS = {
    **{"lower-alpha": "a", "lower-latin": "a", "upper-alpha": "A", "upper-latin": "A"},
    **{"lower-roman": "i", "upper-roman": "I", "decimal": "1", "decimal-leading-zero": "01"},
}
_UNSHOWN_INPUTS = {"hidden", "password", "submit", "reset", "button", "image", "file"}
_SPACES = re.compile(r"\s+")


@dataclass
class _List:
    level: int = 1
    style: str = ""
    number: int = 1
    step: int = 1


class Page:
    def __init__(self, root: Element, out: Writer, sheets: Sequence[Sheet] = ()) -> None:
        self._out = out
        self._styles = Styles(root, sheets)
        self._headings = contents.headings_of(root)
        self._references = footnotes.references(root)
        self._notes = {it.note for it in self._references.values()}
        self._unread_notes = set(self._notes)
        self._marks = footnotes.addresses(self._references)
        self._list = _List(level=0)

    def read(self, element: Element, outer: Look = PLAIN) -> None:
        name = name_of(element)
        # KaTeX draws each equation a second time, beside its MathML.
        if name in _SKIPPED or element in self._notes or element.get("class") == "katex-html":
            return
        look = look_of(self._styles.of(element), outer)
        if look.omission and not outer.omission and _holds_only_math(element):
            look = outer
        if name in _BLOCKS:
            self._block(element, look)
        elif look.omission == left_out.HIDDEN:
            self._contents(element, look)
        else:
            self._special(name, element, look)

    def _special(self, name: str, element: Element, look: Look) -> None:
        match name:
            case "h1" | "h2" | "h3" | "h4" | "h5" | "h6":
                with self._out.within(writer.heading(int(name[1]))):
                    self._contents(element, look)
            case "ol" | "ul" | "menu":
                self._list_or_contents(element, look)
            case "li":
                self._item(element, look)
            case "table":
                self._table(element, look)
            case "pre":
                code = "".join(self._verbatim(element, look)).strip("\n")
                self._out.add(Block(code, Kind.CODE))
            case "a":
                self._link(element, look)
            case "math" | "m:math" | "mml:math":
                self._out.write(equations.from_mathml(element), look)
            case "input" | "select" | "button" | "label" | "textarea":
                self._control(element, look)
            case _:
                self._out.write("\n" * (name == "br"))
                self._contents(element, look)

    def _contents(self, element: Element, look: Look) -> None:
        self._out.write(_SPACES.sub(" ", element.text or ""), look)
        for child in element:
            self.read(child, look)
            self._out.write(_SPACES.sub(" ", child.tail or ""), look)

    def _block(self, element: Element, look: Look) -> None:
        if not look.omission:
            self._out.end()
        self._contents(element, look)
        if not look.omission:
            self._out.end()

    def _list_or_contents(self, element: Element, look: Look) -> None:
        """As an item of its own, a page's name would answer a question better than the page."""
        links = contents.links_in(element) if element.tag != "menu" and not self._list.level else []
        if contents.repeat_headings(links, self._headings):
            self._out.end()
        elif element.tag == "ul" and contents.name_pages(links):
            with self._out.within(writer.PARAGRAPH):
                for at, link in enumerate(links):
                    self._out.write(", " * bool(at), look)
                    self._linked(link, element, look)
        else:
            self._items(element, look)

    def _linked(self, link: Element, listing: Element, look: Look) -> None:
        between = takewhile(lambda it: it is not listing, link.iterancestors())
        for outer in reversed(list(between)):
            look = look_of(self._styles.of(outer), look)
        self.read(link, look)

    def _items(self, element: Element, look: Look) -> None:
        outer, self._list = self._list, _List(self._list.level + 1)
        if element.tag == "ol":
            named = _NUMERALS.get(self._styles.of(element).get("list-style-type", ""))
            self._list.style = named or element.get("type") or "1"
            self._list.step = 1 if element.get("reversed") is None else -1
            first = 1 if self._list.step > 0 else len(element.findall("li"))
            self._list.number = whole(element.get("start"), first)
        self._block(element, look)
        self._list = outer

    def _item(self, element: Element, look: Look) -> None:
        number = whole(element.get("value"), self._list.number)
        self._list.number = number + self._list.step
        style = self._list.style and (element.get("type") or self._list.style)
        label = f"{numeral(number, style)}." if style else writer.BULLET
        with self._out.within(writer.item(self._list.level, label)):
            self._contents(element, look)

    def _table(self, table: Element, look: Look) -> None:
        rows: list[list[grids.Cell]] = []
        header_rows = 0
        self._out.end()
        for row, row_look in self._parts(table, look, ("tr",)):
            cells = list(self._parts(row, row_look, ("td", "th")))
            if header_rows == len(rows) and _is_header_row(row, [it for it, _ in cells]):
                header_rows += 1
            rows.append([self._cell(*cell) for cell in cells])
        self._out.add(*grids.blocks_of(grids.placed(rows), header_rows))

    def _parts(
        self, parent: Element, outer: Look, tags: tuple[str, ...]
    ) -> Iterator[tuple[Element, Look]]:
        """The rows or cells. As in a browser, whatever else is there comes before the table."""
        self._out.write(parent.text, outer)
        for child in sorted(parent, key=lambda it: it.tag == "tfoot"):
            look = look_of(self._styles.of(child), outer) if name_of(child) else outer
            if child.tag in tags and look.omission != left_out.HIDDEN:
                yield child, look
            elif child.tag not in (*tags, "table") and next(child.iter(*tags), None) is not None:
                yield from self._parts(child, look, tags)
            else:
                self.read(child, outer)
            self._out.write(child.tail, outer)

    def _cell(self, cell: Element, look: Look) -> grids.Cell:
        with self._apart() as blocks:
            self._contents(cell, look)
        # A span of 0 reaches to the last row.
        height = whole(cell.get("rowspan"), 1) or 2**16
        return grids.Cell(blocks, whole(cell.get("colspan"), 1), height)

    def _verbatim(self, element: Element, look: Look) -> Iterator[str]:
        if look.omission:
            self._out.write("".join(element.itertext()), look)
            return
        is_raised = look.script == scripts.Script.RAISED and element.tag == "sup"
        yield "\n" * (element.tag == "br") + "^" * is_raised + (element.text or "")
        for child in element:
            if name_of(child) not in _SKIPPED:
                yield from self._verbatim(child, look_of(self._styles.of(child), look))
            yield "\n" * (child.tag == "div" and not child.tail) + (child.tail or "")

    def _link(self, link: Element, look: Look) -> None:
        reference = self._references.get(link)
        if reference is None or look.omission:
            if not footnotes.is_way_back(link, self._marks):
                self._contents(link, look)
            return
        with self._apart() as blocks:
            if reference.note is not None and reference.note in self._unread_notes:
                self._unread_notes.remove(reference.note)
                self._contents(reference.note, PLAIN)
        self._out.footnote(reference.mark, _without_mark(blocks, reference.mark))

    def _control(self, control: Element, look: Look) -> None:
        kind = control.get("type", "").lower()
        self._out.write(" ")
        if control.tag == "select":
            for option in control.xpath(".//option[@selected]") or control.iter("option"):
                self._out.write(f"{option.text or ''} ", look)
        elif control.tag != "input":
            self._contents(control, look)
        elif kind in ("checkbox", "radio"):
            self._out.write(writer.check_box(control.get("checked") is not None), look)
        elif kind not in _UNSHOWN_INPUTS:
            self._out.write(control.get("value"), look)
        self._out.write(" ")

    @contextmanager
    def _apart(self) -> Iterator[list[Block]]:
        outer, self._list = self._list, _List(level=0)
        with self._out.apart() as blocks:
            yield blocks
        self._list = outer


def _is_header_row(row: Element, cells: list[Element]) -> bool:
    """Not a row such as <th>Tenant<td>Ann, whose header is beside its value."""
    if row.getparent().tag == "thead":
        return True
    named = cells[1:] if cells and not "".join(cells[0].itertext()).strip() else cells
    return bool(named) and all(it.tag == "th" and it.get("scope") != "row" for it in named)


def _holds_only_math(element: Element) -> bool:
    """Pages hide an equation's MathML and show a picture of it."""
    is_wrapper = len(element) == 1 and not (element.text or "").strip()
    return is_wrapper and element[0].tag == "math" and element.tag in ("span", "div")


def _without_mark(blocks: list[Block], mark: str) -> list[Block]:
    own_mark = re.compile(
        rf"\A(?:[\[(^]{re.escape(mark)}(?![\da-z])[\])]?|{re.escape(mark)}[.)](?=\s))\s*"
    )
    return [*(replace(it, text=own_mark.sub("", it.text)) for it in blocks[:1]), *blocks[1:]]
