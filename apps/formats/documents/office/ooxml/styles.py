"""Word's formatting, as set directly or through styles that are based on each other."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from apps.formats.documents.left_out import HIDDEN, STRUCK
from apps.formats.documents.office.ooxml.package import is_true
from apps.formats.documents.writing.numerals import whole
from apps.formats.documents.writing.scripts import Script
from apps.formats.documents.writing.writer import Look
from apps.formats.documents.xml_tree import Element, attribute, child, name_of

Properties = dict[str, str]

_SCRIPTS = {"superscript": Script.RAISED, "subscript": Script.LOWERED}
_MATTERING = {
    *("strike", "dstrike", "vanish", "specVanish", "vertAlign", "position", "del", "moveFrom"),
    *("rStyle", "pStyle", "outlineLvl", "numId", "ilvl"),
}
# In half points. Smaller shifts only line text up.
_LEAST_RAISE = 4


@dataclass(frozen=True)
class Style:
    # Its own first, and then those of the styles that it is based on.
    ids: list[str] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    paragraph: Properties = field(default_factory=dict)
    run: Properties = field(default_factory=dict)


class Styles:
    def __init__(self, root: Element) -> None:
        self._elements = {attribute(it, "styleId"): it for it in root.iterfind("{*}style")}
        self._resolved: dict[str, Style] = {}

    def get(self, style_id: str) -> Style:
        if style_id not in self._resolved:
            # Entered first, so that styles that are based on each other come to an end.
            self._resolved[style_id] = Style([style_id], [style_id])
            if (element := self._elements.get(style_id)) is not None:
                self._resolved[style_id] = self._resolve(style_id, element)
        return self._resolved[style_id]

    def of_run(self, element: Element | None, paragraph: Style) -> Properties:
        own = properties(element)
        return paragraph.run | self.get(own.get("rStyle", "")).run | own

    def _resolve(self, style_id: str, element: Element) -> Style:
        base = self.get(value(element, "basedOn"))
        return Style(
            [style_id, *base.ids],
            [value(element, "name") or style_id, *base.names],
            base.paragraph | properties(child(element, "pPr")),
            base.run | properties(child(element, "rPr")),
        )


def value(element: Element, path: str, default: str = "") -> str:
    """An element that states no value switches its setting on."""
    found = child(element, path)
    return default if found is None else attribute(found, "val", "1")


def properties(element: Element | None) -> Properties:
    return {} if element is None else dict(_settings(element))


def look_of(run: Properties, text: str, omission: str = "") -> Look:
    if not omission and is_true(run.get("vanish")):
        omission = HIDDEN
    if not omission and (is_true(run.get("strike")) or is_true(run.get("dstrike"))):
        omission = STRUCK
    is_lifted = text.isdecimal() and whole(run.get("position")) >= _LEAST_RAISE
    script = _SCRIPTS.get(run.get("vertAlign", ""), Script.RAISED if is_lifted else Script.NONE)
    return Look(script, omission)


def _settings(element: Element) -> Iterator[tuple[str, str]]:
    for setting in element:
        name = name_of(setting)
        if name in _MATTERING:
            yield name, attribute(setting, "val", "1")
        elif name == "rFonts":
            yield "font", attribute(setting, "ascii")
        elif name == "numPr":
            yield from _settings(setting)
