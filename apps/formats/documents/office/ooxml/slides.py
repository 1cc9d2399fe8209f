"""Walks a PowerPoint presentation."""

from collections.abc import Iterator

from apps.formats.documents import left_out
from apps.formats.documents.office.ooxml import graphics
from apps.formats.documents.office.ooxml.package import Part, children, is_true
from apps.formats.documents.types import Limits, check_page_count
from apps.formats.documents.writing import equations, grids, symbols, writer
from apps.formats.documents.writing.lists import Level, SlideCount
from apps.formats.documents.writing.numerals import whole
from apps.formats.documents.writing.scripts import Script
from apps.formats.documents.writing.writer import Look, Writer
from apps.formats.documents.xml_tree import Element, attribute, child, descendant, name_of

_NUMERALS = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}
_TEMPLATES = {"ParenBoth": "({})", "ParenR": "{})", "Plain": "{}"}
_BULLETS = ("{*}buNone", "{*}buAutoNum", "{*}buChar", "{*}buBlip")


def read(presentation: Part, limits: Limits, out: Writer) -> None:
    entries = presentation.xml.findall("{*}sldIdLst/{*}sldId")
    check_page_count(len(entries), limits)
    authors = {
        author.get("id"): author.get("name")
        for part in presentation.linked("commentAuthors", "authors")
        for author in part.xml
    }
    for number, part in enumerate(map(presentation.target, entries), start=1):
        if part is None:
            out.warn("A slide is missing from the file.", f"slide {number}")
        elif not is_true(part.xml.get("show", "1")):
            out.warn(left_out.HIDDEN_SLIDE, f"slide {number}")
        else:
            with out.slide(number):
                _Slide(part, out, is_first=number == 1).read(authors)


class _Slide:
    def __init__(self, part: Part, out: Writer, *, is_first: bool) -> None:
        self._part, self._out, self._is_first = part, out, is_first
        layouts = part.linked("slideLayout")
        self._layout = part.linked_xml("slideLayout")
        self._master = (layouts[0] if layouts else part).linked_xml("slideMaster")

    def read(self, authors: dict[str, str]) -> None:
        self._shapes(child(self._part.xml, "cSld/spTree"))
        with self._out.apart() as notes:
            for shape in self._part.linked_xml("notesSlide").iter("{*}sp"):
                if _role(shape) in ("body", None):
                    self._text(shape, [])
        self._out.note(writer.SPEAKER_NOTES, notes)
        for part in self._part.linked("comments"):
            for comment in part.xml.iter("{*}cm", "{*}reply"):
                with self._out.apart() as blocks:
                    self._out.write(comment.findtext("{*}text"))
                    self._text(comment, [])
                self._out.comment(authors.get(comment.get("authorId")), blocks)

    def _shapes(self, group: Element) -> None:
        for shape in children(group):
            name = name_of(shape)
            if name not in ("grpSp", "sp", "pic", "graphicFrame"):
                continue
            if is_true(attribute(descendant(shape, "cNvPr"), "hidden")):
                self._out.write("".join(shape.itertext("{*}t")), Look(omission=left_out.HIDDEN))
            elif name == "grpSp":
                self._shapes(shape)
            elif name == "sp":
                self._shape(shape)
            elif (table := descendant(shape, "tbl")) is not None:
                self._table(table)
            else:
                graphics.write(shape, self._part, self._out)

    def _shape(self, shape: Element) -> None:
        role = _role(shape)
        if role in ("title", "ctrTitle"):
            # LibreOffice marks an opening slide only by its subtitle.
            roles = set(map(_role, self._part.xml.iter("{*}sp"))) if self._is_first else set()
            is_title = bool(roles & {"ctrTitle", "subTitle"})
            with self._out.within(writer.heading(1), is_title=is_title):
                for paragraph in shape.iterfind("{*}txBody/{*}p"):
                    self._runs(paragraph, [])
                    self._out.write(" ")
        elif role != "sldNum":
            self._text(shape, list(self._list_styles(shape)))

    def _list_styles(self, shape: Element) -> Iterator[Element]:
        """Nearest first: the shape's own, its layout's and the master's."""
        yield from shape.iterfind("{*}txBody/{*}lstStyle")
        if (placeholder := descendant(shape, "ph")) is None:
            return
        for model in self._layout.iter("{*}sp"):
            if attribute(descendant(model, "ph"), "idx") == placeholder.get("idx"):
                yield from model.iterfind("{*}txBody/{*}lstStyle")
        if _role(shape) in ("body", "obj"):
            yield from self._master.iterfind("{*}txStyles/{*}bodyStyle")

    def _text(self, shape: Element, list_styles: list[Element]) -> None:
        count = SlideCount()
        for paragraph in shape.iterfind("{*}txBody/{*}p"):
            if descendant(paragraph, "t") is None:
                continue
            depth = whole(attribute(child(paragraph, "pPr"), "lvl")) + 1
            inherited = (child(style, f"lvl{depth}pPr") for style in list_styles)
            settings = [it for it in (child(paragraph, "pPr"), *inherited) if it is not None]
            label = count.label({depth: _level(settings, depth)}, depth)
            with self._out.within(writer.item(depth, label) if label else writer.PARAGRAPH):
                self._runs(paragraph, settings)

    def _runs(self, paragraph: Element, settings: list[Element]) -> None:
        defaults = [child(it, "defRPr") for it in reversed(settings)]
        for run in children(paragraph):
            if name_of(run) in ("r", "fld"):
                text = run.findtext("{*}t", "")
                text = symbols.shown(text, attribute(child(run, "rPr/latin"), "typeface"))
                self._out.write(text, _look([*defaults, child(run, "rPr")]))
            elif name_of(run) == "m":
                self._out.write(f" {equations.from_omml(run)} ")
            elif name_of(run) == "br":
                self._out.write("\n")

    def _table(self, table: Element) -> None:
        rows = [
            [self._cell(cell) for cell in row.iterfind("{*}tc")] for row in table.iterfind("{*}tr")
        ]
        has_header = is_true(attribute(child(table, "tblPr"), "firstRow"))
        self._out.add(*grids.blocks_of(grids.placed(rows), int(has_header)))

    def _cell(self, cell: Element) -> grids.Cell:
        above, left = is_true(cell.get("vMerge")), is_true(cell.get("hMerge"))
        with self._out.apart() as blocks:
            if not (above or left):
                self._text(cell, [])
        return grids.Cell(blocks, joins_above=above, joins_left=left)


def _role(shape: Element) -> str | None:
    """What kind of placeholder it is, if it is one."""
    placeholder = descendant(shape, "ph")
    return None if placeholder is None else attribute(placeholder, "type", "obj")


def _level(settings: list[Element], depth: int) -> Level:
    bullet = next((it for setting in settings for it in setting.iterchildren(*_BULLETS)), None)
    if bullet is None or name_of(bullet) == "buNone":
        return Level(template="")
    if name_of(bullet) != "buAutoNum":
        return Level()
    scheme = bullet.get("type", "")
    template = next((it for end, it in _TEMPLATES.items() if scheme.endswith(end)), "{}.")
    style = next((it for start, it in _NUMERALS.items() if scheme.startswith(start)), "1")
    return Level(template.format(f"%{depth}"), style, whole(bullet.get("startAt"), 1))


def _look(layers: list[Element | None]) -> Look:
    settings = {name: it for layer in layers if layer is not None for name, it in layer.items()}
    shift = whole(settings.get("baseline", "").rstrip("%").partition(".")[0])
    script = Script.RAISED if shift > 0 else Script.LOWERED if shift < 0 else Script.NONE
    return Look(script, left_out.STRUCK * (settings.get("strike", "noStrike") != "noStrike"))
