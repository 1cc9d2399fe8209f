"""Walks the body of a text, a spreadsheet or a presentation."""

import posixpath
import re
import zipfile

from apps.formats.documents import left_out, xml_tree
from apps.formats.documents.office.opendocument import forms
from apps.formats.documents.office.opendocument.numbering import Numbering
from apps.formats.documents.office.opendocument.styles import Settings, Styles, look_of
from apps.formats.documents.office.opendocument.tables import Table
from apps.formats.documents.types import Block, Kind
from apps.formats.documents.writing import equations, figures, grids, roles, symbols, writer
from apps.formats.documents.writing.numerals import whole
from apps.formats.documents.writing.writer import Writer
from apps.formats.documents.xml_tree import Element, attribute, attributes, child, name_of

_SKIPPED = {
    *("", "binary-data", "forms", "number", "ruby-text", "script", "desc", "notes"),
    *("content-validations", "event-listeners", "creator", "date-string", "creator-initials"),
}
_SHAPES = {"frame", "custom-shape", "rect", "ellipse", "circle", "polygon", "line", "connector"}
_CHARACTERS = {"line-break": "\n", "tab": "\t"}
_WIDEST_GAP = 200
_HIDDEN = {"display": "none"}
_SPACES = re.compile(r"[ \t\r\n]+")


class Body:
    def __init__(
        self, archive: zipfile.ZipFile, root: Element, styles: Styles, out: Writer
    ) -> None:
        self._archive, self._styles, self._out = archive, styles, out
        self._numbering = Numbering(styles)
        self._controls = forms.control_values(root)

    def contents(self, element: Element, settings: Settings) -> None:
        self._write(element.text, settings)
        for inner in element:
            self._read(inner, settings)
            self._write(inner.tail, settings)

    def slide(self, page: Element, number: int) -> None:
        if self._styles.of(page).settings.get("visibility") == "hidden":
            self._out.warn(left_out.HIDDEN_SLIDE, f"slide {number}")
            return
        with self._out.slide(number):
            self.contents(page, {})
            for notes in page.iterfind("{*}notes"):
                self._out.note(writer.SPEAKER_NOTES, self._apart(notes, {}))

    def sheet(self, table: Element) -> None:
        name = attribute(table, "name")
        if self._styles.of(table).settings.get("display") == "false":
            name += " (hidden sheet)"
        blocks = grids.table_of(self._table(table, {}).grid)
        blocks += [it for shapes in table.iterfind("{*}shapes") for it in self._apart(shapes, {})]
        if blocks:
            self._out.add(Block(name, Kind.HEADING), *blocks)

    def _write(self, text: str | None, settings: Settings) -> None:
        if text:
            text = symbols.shown(_SPACES.sub(" ", text), settings.get("font-name", ""))
            self._out.write(text, look_of(settings))

    def _apart(self, element: Element, settings: Settings) -> list[Block]:
        with self._out.apart() as blocks:
            self.contents(element, settings)
        return blocks

    def _read(self, element: Element, outer: Settings) -> None:
        name = name_of(element)
        if name in _SKIPPED or name.endswith("-source") or _is_metadata(element):
            return
        settings = self._settings(element, outer)
        if name in ("p", "h"):
            self._paragraph(element, settings)
        elif name == "table":
            table = self._table(element, settings)
            self._out.add(*grids.blocks_of(table.grid, table.header_rows))
        elif name in _SHAPES:
            self._shape(element, settings)
        elif name in ("note", "annotation"):
            self._note(element, outer)
        elif name == "tracked-changes":
            if xml_tree.descendant(element, "deletion") is not None:
                self._out.warn(left_out.DELETED)
        elif text := self._stands_for(element):
            self._out.write(text, look_of(settings))
        elif attribute(element, "showing-place-holder") != "true":
            self.contents(element, settings)

    def _settings(self, element: Element, outer: Settings) -> Settings:
        own = self._styles.of(element).settings
        switch = child(element, "hidden-paragraph")
        about = attributes(element if switch is None else switch)
        is_hidden = about.get("is-hidden") == "true" or about.get("display") == "none"
        is_within_hidden = outer.get("display") == "none" and name_of(element) != "span"
        return outer | own | _HIDDEN if is_hidden or is_within_hidden else outer | own

    def _stands_for(self, element: Element) -> str:
        match name_of(element):
            case "s":
                return " " * min(whole(attribute(element, "c"), 1), _WIDEST_GAP)
            case "control":
                return f" {self._controls.get(attribute(element, 'control'), '')} "
            case "fieldmark" | "fieldmark-start":
                return forms.field_value(element)
        return _CHARACTERS.get(name_of(element), "")

    def _paragraph(self, paragraph: Element, settings: Settings) -> None:
        style = self._styles.of(paragraph)
        stated = attribute(paragraph, "outline-level") or style.settings.get(
            "default-outline-level"
        )
        outline = whole(stated, 1) if name_of(paragraph) == "h" else whole(stated) or None
        shape = roles.shape(style.names, outline, *self._numbering.next(paragraph, style))
        with self._out.within(shape, is_title=roles.is_title(style.names)):
            self.contents(paragraph, settings)

    def _note(self, note: Element, settings: Settings) -> None:
        if name_of(note) == "annotation":
            self._out.comment(note.findtext("{*}creator"), self._apart(note, {}))
        elif not look_of(settings).omission and (body := child(note, "note-body")) is not None:
            kind = "Endnote" if attribute(note, "note-class") == "endnote" else "Footnote"
            self._out.footnote(note.findtext("{*}note-citation", ""), self._apart(body, {}), kind)

    def _table(self, table: Element, settings: Settings) -> Table:
        def read(cell: Element, style: str) -> list[Block]:
            if not len(cell) and not cell.text:
                stored = attribute(cell, "value") or attribute(cell, "date-value")
                return [Block(stored)] if stored else []
            return self._apart(cell, settings | self._styles.get("table-cell", style).settings)

        return Table(table, read)

    def _shape(self, shape: Element, outer: Settings) -> None:
        role = attribute(shape, "class")
        if role == "page-number":
            return
        embedded = next(shape.iterchildren("{*}object", "{*}object-ole", "{*}plugin"), None)
        if embedded is not None:
            self._object(embedded, attribute(shape, "name"), outer)
        elif role == "title":
            self._slide_title(shape, outer)
        else:
            self._out.follow_with(self._apart(shape, outer))
            if name_of(shape.getparent()) == "page":
                self._out.end()
        if embedded is None and child(shape, "image") is not None and child(shape, "table") is None:
            name = (
                shape.findtext("{*}title") or shape.findtext("{*}desc") or attribute(shape, "name")
            )
            width, height = (
                figures.centimetres(attribute(shape, it)) for it in ("width", "height")
            )
            figures.image(self._out, name, width, height)

    def _slide_title(self, frame: Element, settings: Settings) -> None:
        page = frame.getparent()
        is_first = next(page.itersiblings("{*}page", preceding=True), None) is None
        has_body = any(attribute(it, "class") == "outline" for it in page)
        has_subtitle = any(attribute(it, "class") == "subtitle" for it in page)
        with self._out.within(
            writer.heading(1), is_title=is_first and has_subtitle and not has_body
        ):
            for paragraph in frame.iter("{*}p", "{*}h"):
                self.contents(paragraph, self._settings(paragraph, settings))
                self._out.write(" ")

    def _object(self, embedded: Element, name: str, settings: Settings) -> None:
        path = posixpath.normpath(f"{attribute(embedded, 'href')}/content.xml")
        try:
            root = xml_tree.parse_xml(self._archive.read(path))
        except KeyError:
            root = embedded
        if (chart := root.find("{*}body/{*}chart")) is not None:
            with self._out.apart() as blocks:
                for paragraph in chart.iterfind(".//{*}title/{*}p"):
                    self._paragraph(paragraph, {})
                for table in chart.iter("{*}table"):
                    self._out.add(*grids.table_of(self._table(table, {}).grid, header_rows=1))
            self._out.follow_with(blocks)
        elif (math := next(root.iter("{*}math"), None)) is not None:
            self._out.write(f" {equations.from_mathml(math)} ", look_of(settings))
        else:
            figures.embedded(self._out, name)


def _is_metadata(element: Element) -> bool:
    """A shape's title and a comment's date share their names with fields that are text."""
    name, holder = name_of(element), name_of(element.getparent())
    return (name == "date" and holder == "annotation") or (
        name == "title" and holder in {*_SHAPES, "g"}
    )
