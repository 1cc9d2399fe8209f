"""What OpenDocument's styles say about text, and how its lists count."""

import re
from dataclasses import dataclass, field, replace

from apps.formats.documents.left_out import HIDDEN, STRUCK
from apps.formats.documents.writing.lists import Level
from apps.formats.documents.writing.numerals import Letters, whole
from apps.formats.documents.writing.scripts import Script
from apps.formats.documents.writing.writer import Look
from apps.formats.documents.xml_tree import Element, attribute, attributes, name_of

Settings = dict[str, str]

OUTLINE = "outline style"

_FAMILIES = {
    **{"p": "paragraph", "h": "paragraph", "span": "text", "a": "text", "page": "drawing-page"},
    **{"table": "table", "table-cell": "table-cell"},
}
_SHIFT = re.compile(r"-?\d+")


@dataclass(frozen=True)
class Style:
    # Its own first, and then its parents'.
    names: list[str] = field(default_factory=list)
    settings: Settings = field(default_factory=dict)


class Styles:
    def __init__(self, *holders: Element) -> None:
        self._elements = {
            (attribute(it, "family"), attribute(it, "name")): it
            for holder in holders
            for it in holder.iter("{*}style")
        }
        self._resolved: dict[tuple[str, str], Style] = {}
        self.lists = {
            OUTLINE if name_of(it) == "outline-style" else attribute(it, "name"): _levels(it)
            for holder in holders
            for it in holder.iter("{*}list-style", "{*}outline-style")
        }

    def of(self, element: Element) -> Style:
        if not (name := attribute(element, "style-name")):
            return Style()
        if family := _FAMILIES.get(name_of(element)):
            return self.get(family, name)
        return self.get("graphic" if ("graphic", name) in self._elements else "presentation", name)

    def get(self, family: str, name: str) -> Style:
        key = family, name
        if key not in self._resolved:
            # Entered first, so that styles that are each other's parents come to an end.
            own = self._resolved[key] = Style([name.replace("_20_", " ")])
            if (element := self._elements.get(key)) is not None:
                parent = self.get(family, attribute(element, "parent-style-name"))
                settings = parent.settings | attributes(element)
                for group in element:
                    settings |= attributes(group)
                self._resolved[key] = Style([*own.names, *parent.names], settings)
        return self._resolved[key]


def look_of(settings: Settings) -> Look:
    position = settings.get("text-position", "").replace("super", "1").replace("sub", "-1")
    shift = int(found[0]) if (found := _SHIFT.match(position)) else 0
    look = Look(Script.RAISED if shift > 0 else Script.LOWERED if shift < 0 else Script.NONE)
    if settings.get("display") == "none":
        return replace(look, omission=HIDDEN)
    line = settings.get("text-line-through-style", settings.get("text-line-through-type", "none"))
    return look if line == "none" else replace(look, omission=STRUCK)


def _levels(style: Element) -> dict[int, Level]:
    return {whole(attribute(it, "level")): _level(it) for it in style if name_of(it)}


def _level(element: Element) -> Level:
    if name_of(element) not in ("list-level-style-number", "outline-level-style"):
        return Level()
    about = attributes(element)
    depth, shown = whole(about.get("level")), whole(about.get("display-levels"), 1)
    places = ".".join(f"%{at}" for at in range(1, 11) if depth - shown < at <= depth)
    places *= bool(about.get("num-format"))
    template = about.get("num-prefix", "") + places + about.get("num-suffix", "")
    return Level(
        template=re.sub(r"(%\d+)%", r"\1", about.get("num-list-format", "")) or template,
        style=about.get("num-format", "").partition(",")[0],
        start=whole(about.get("start-value"), 1),
        letters=Letters.DOUBLED if about.get("num-letter-sync") == "true" else Letters.COUNTED,
    )
