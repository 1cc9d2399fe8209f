"""Walks a Word document, with its tracked changes accepted."""

from collections import Counter
from collections.abc import Iterator

from apps.formats.documents import left_out
from apps.formats.documents.office.ooxml import graphics
from apps.formats.documents.office.ooxml.fields import Fields
from apps.formats.documents.office.ooxml.numbering import NUMERALS, Numbering
from apps.formats.documents.office.ooxml.package import Part, children, is_true
from apps.formats.documents.office.ooxml.styles import Style, Styles, look_of, properties, value
from apps.formats.documents.types import Block
from apps.formats.documents.writing import equations, figures, grids, roles, symbols, writer
from apps.formats.documents.writing.numerals import numeral, whole
from apps.formats.documents.writing.writer import Look, Writer
from apps.formats.documents.xml_tree import Element, attribute, child, name_of

_CHARACTERS = {"br": "\n", "cr": "\n", "tab": "\t", "ptab": " ", "noBreakHyphen": "-"}
_REFERENCES = {f"{kind}Reference": kind for kind in ("footnote", "endnote", "comment")}
_BODY_TEXT_LEVEL = 9


class Document:
    def __init__(self, main: Part, out: Writer) -> None:
        self._main = self._part = main
        self._out = out
        self._styles = Styles(main.linked_xml("styles"))
        self._numbering = Numbering(main.linked_xml("numbering"), self._styles)
        self._notes = {
            (kind, attribute(note, "id")): (note, part)
            for kind in _REFERENCES.values()
            for part in main.linked(f"{kind}s")
            for note in part.xml.iterfind(f"{{*}}{kind}")
            if attribute(note, "type", "normal") == "normal"
        }
        self._note_counts: Counter[str] = Counter()
        self._fields = Fields()

    def read(self) -> None:
        self._blocks(self._main.xml)
        self._write_loose_notes()
        with self._out.margins():
            for part in self._main.linked("header", "footer"):
                self._out.add(*self._apart(part.xml, part))

    def _write_loose_notes(self) -> None:
        """Some programs anchor a note, or the reply to a comment, to nothing."""
        while self._notes:
            kind, _ = key = next(iter(self._notes))
            note, part = self._notes.pop(key)
            if kind == "comment":
                self._out.comment(attribute(note, "author"), self._apart(note, part))
            else:
                self._out.note(kind.title(), self._apart(note, part))

    def _apart(self, container: Element, part: Part) -> list[Block]:
        outer, self._part, self._fields = (self._part, self._fields), part, Fields()
        with self._out.apart() as blocks:
            self._blocks(container)
        self._part, self._fields = outer
        return blocks

    def _blocks(self, container: Element) -> None:
        joined: list[Element] = []
        for element in _nearest(container, {"p", "tbl", "altChunk", "oMathPara"}):
            if name_of(element) == "p" and self._runs_on(element):
                joined.append(element)
                continue
            self._paragraph([*joined, element] if name_of(element) == "p" else joined)
            joined = []
            if name_of(element) == "tbl":
                self._table(element)
            elif name_of(element) == "altChunk":
                figures.embedded(self._out, "an inserted file")
            elif name_of(element) == "oMathPara":
                self._out.add(Block(equations.from_omml(element)))
        self._paragraph(joined)

    def _style(self, paragraph: Element) -> Style:
        return self._styles.get(value(paragraph, "pPr/pStyle"))

    def _runs_on(self, paragraph: Element) -> bool:
        """With its end deleted or hidden, it is part of the next and takes no number."""
        end = self._styles.of_run(child(paragraph, "pPr/rPr"), self._style(paragraph))
        is_hidden = is_true(end.get("vanish")) and "specVanish" not in end
        return is_hidden or "del" in end or "moveFrom" in end

    def _paragraph(self, parts: list[Element]) -> None:
        if not parts:
            return
        style, own = self._style(parts[-1]), properties(child(parts[-1], "pPr"))
        stated = (style.paragraph | own).get("outlineLvl")
        outline = None if stated is None else (whole(stated) + 1) % (_BODY_TEXT_LEVEL + 1)
        number = (0, "") if self._runs_on(parts[-1]) else self._numbering.next(own, style)
        shape = roles.shape(style.names, outline, *number)
        self._fields = Fields()
        with self._out.within(shape, is_title=roles.is_title(style.names)):
            for part in parts:
                self._inline(part, self._style(part), "")

    def _inline(self, parent: Element, style: Style, omission: str) -> None:
        for element in children(parent):
            match name_of(element):
                case "r":
                    self._run(element, style, omission)
                case "del" | "moveFrom":
                    self._inline(element, style, left_out.DELETED)
                case "oMath" | "oMathPara":
                    text = equations.from_omml(element)
                    self._out.write(f" {text} ", look_of(style.run, "", omission))
                case "sdt" if (box := child(element, "sdtPr/checkbox")) is not None:
                    text = writer.check_box(is_true(value(box, "checked")))
                    self._out.write(text, Look(omission=omission))
                case name if name not in ("pPr", "sdtPr", "rt") and not _is_prompt(element):
                    self._inline(element, style, omission)

    def _run(self, run: Element, style: Style, omission: str) -> None:
        settings = self._styles.of_run(child(run, "rPr"), style)
        text = symbols.shown(run.findtext("{*}t", ""), settings.get("font", ""))
        look = look_of(settings, text, omission)
        for element in children(run):
            name = name_of(element)
            if name == "fldChar":
                self._out.write(self._fields.meet(element), look)
            elif name == "instrText" and (element.text or "").lstrip().startswith("EQ "):
                figures.embedded(self._out, "an equation field")
            elif self._fields.is_in_code:
                continue
            elif name in _REFERENCES:
                own_mark = text if is_true(attribute(element, "customMarkFollows")) else ""
                self._note(_REFERENCES[name], attribute(element, "id"), own_mark, look)
                if own_mark:
                    break
            elif name == "ruby":
                self._inline(element, style, omission)
            elif name in ("drawing", "pict", "object") and not look.omission:
                self._drawing(element)
            else:
                self._out.write(_text(element, settings.get("font", "")), look)

    def _note(self, kind: str, note_id: str, own_mark: str, look: Look) -> None:
        if (kind, note_id) not in self._notes:
            return
        note, part = self._notes.pop((kind, note_id))
        if kind == "comment":
            self._out.comment(attribute(note, "author"), self._apart(note, part))
        elif look.omission != left_out.DELETED:
            mark = own_mark or self._next_mark(kind)
            if not look.omission:
                self._out.footnote(mark, self._apart(note, part), kind.title())

    def _next_mark(self, kind: str) -> str:
        settings = self._main.linked_xml("settings")
        number = whole(value(settings, f"{kind}Pr/numStart"), 1) + self._note_counts[kind]
        self._note_counts[kind] += 1
        return numeral(number, NUMERALS.get(value(settings, f"{kind}Pr/numFmt")) or "1")

    def _drawing(self, drawing: Element) -> None:
        boxes = list(_nearest(drawing, {"txbxContent"}))
        with self._out.apart() as blocks:
            if not boxes:
                graphics.write(drawing, self._part, self._out)
            for box in boxes:
                self._out.add(*self._apart(box, self._part))
        self._out.follow_with(blocks)

    def _table(self, table: Element) -> None:
        rows: list[list[grids.Cell]] = []
        header_rows = 0
        for row in _nearest(table, {"tr"}):
            if child(row, "trPr/del") is not None:
                self._out.warn(left_out.DELETED)
                for mark in row.iter(*(f"{{*}}{name}" for name in _REFERENCES)):
                    self._notes.pop((_REFERENCES[name_of(mark)], attribute(mark, "id")), None)
                continue
            header_rows += header_rows == len(rows) and is_true(value(row, "trPr/tblHeader"))
            skipped = whole(value(row, "trPr/gridBefore"))
            rows.append([grids.Cell(width=skipped)] if skipped else [])
            rows[-1] += map(self._cell, _nearest(row, {"tc"}))
        self._out.add(*grids.blocks_of(grids.placed(rows), header_rows))

    def _cell(self, cell: Element) -> grids.Cell:
        return grids.Cell(
            self._apart(cell, self._part),
            width=whole(value(cell, "tcPr/gridSpan"), 1),
            joins_above=value(cell, "tcPr/vMerge", "restart") != "restart",
            joins_left=value(cell, "tcPr/hMerge", "restart") != "restart",
        )


def _nearest(parent: Element, names: set[str]) -> Iterator[Element]:
    """Content controls and other wrappers may stand around anything."""
    for element in children(parent):
        if name_of(element) in names:
            yield element
        elif name_of(element) in ("del", "moveFrom") or ("p" in names and _is_prompt(element)):
            continue
        else:
            yield from _nearest(element, names)


def _is_prompt(element: Element) -> bool:
    """A content control that nobody filled in shows "Click here to enter text"."""
    return name_of(element) == "sdt" and is_true(value(element, "sdtPr/showingPlcHdr"))


def _text(element: Element, font: str) -> str:
    name = name_of(element)
    if name == "sym":
        return symbols.shown(chr(int(attribute(element, "char"), 16)), attribute(element, "font"))
    if name in ("t", "delText"):
        return symbols.shown(element.text or "", font)
    return _CHARACTERS.get(name, "")
