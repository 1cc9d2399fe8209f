"""The numbers that Word puts before list items and headings."""

from collections import defaultdict
from dataclasses import dataclass, field

from apps.formats.documents.office.ooxml.package import is_true
from apps.formats.documents.office.ooxml.styles import Properties, Style, Styles, value
from apps.formats.documents.writing.lists import Count, Level
from apps.formats.documents.writing.numerals import whole
from apps.formats.documents.writing.writer import BULLET
from apps.formats.documents.xml_tree import Element, attribute, child

NUMERALS = {
    **{"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"},
    **{"decimalZero": "01", "none": ""},
}


@dataclass
class _List:
    # Lists with one definition count on from each other, unless they restart.
    count: Count
    levels: dict[int, Level] = field(default_factory=dict)
    restarts: dict[int, int] = field(default_factory=dict)
    depth_of_style: dict[str, int] = field(default_factory=dict)


class Numbering:
    def __init__(self, root: Element, styles: Styles) -> None:
        self._styles = styles
        self._instances = {attribute(it, "numId"): it for it in root.iterfind("{*}num")}
        self._definitions = {
            attribute(it, "abstractNumId"): it for it in root.iterfind("{*}abstractNum")
        }
        self._counts: dict[Element, Count] = defaultdict(Count)
        self._lists: dict[str, _List] = {}

    def next(self, own: Properties, style: Style) -> tuple[int, str]:
        """Counts a paragraph, and gives its depth and label. Outside a list it has no label."""
        settings = style.paragraph | own
        list_id = settings.get("numId", "")
        if list_id == "0" or list_id not in self._instances:
            return 0, ""
        if list_id not in self._lists:
            self._lists[list_id] = self._list(self._instances[list_id])
        found = self._lists[list_id]
        depth = whole(settings.get("ilvl")) + 1
        if "ilvl" not in own:
            depth = next(filter(None, map(found.depth_of_style.get, style.ids)), depth)
        return depth, found.count.label(found.levels, depth, found.restarts.pop(depth, None))

    def _list(self, instance: Element) -> _List:
        definition = self._definition(instance)
        found = _List(self._counts[definition])
        for level in [*definition.iterfind("{*}lvl"), *instance.iterfind("{*}lvlOverride/{*}lvl")]:
            found.levels[_depth(level)] = _level(level)
            if style_id := value(level, "pStyle"):
                found.depth_of_style[style_id] = _depth(level)
        for override in instance.iterfind("{*}lvlOverride"):
            if start := value(override, "startOverride"):
                found.restarts[_depth(override)] = whole(start)
        return found

    def _definition(self, instance: Element) -> Element:
        """A definition may only name a list style, whose own list has the levels."""
        definition = self._definitions.get(value(instance, "abstractNumId"), instance)
        style = self._styles.get(value(definition, "numStyleLink"))
        linked = self._instances.get(style.paragraph.get("numId", ""), instance)
        return self._definitions.get(value(linked, "abstractNumId"), definition)


def _depth(level: Element) -> int:
    return whole(attribute(level, "ilvl")) + 1


def _level(level: Element) -> Level:
    kind = value(level, "numFmt") or value(level, "AlternateContent/Fallback/numFmt")
    restart = value(level, "lvlRestart")
    return Level(
        template=BULLET if kind == "bullet" else attribute(child(level, "lvlText"), "val"),
        style=NUMERALS.get(kind, "1"),
        start=whole(value(level, "start"), 1),
        restarts_after=whole(restart) if restart else None,
        is_all_digits=is_true(value(level, "isLgl")),
    )
