"""The little of CSS that changes meaning: what is hidden, struck, raised or lowered."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import tinycss2

from apps.formats.documents.left_out import HIDDEN, STRUCK
from apps.formats.documents.writing.scripts import Script
from apps.formats.documents.writing.writer import Look
from apps.formats.documents.xml_tree import Element

Style = dict[str, str]

_OF_TAG = {
    **{tag: {"text-decoration": "line-through"} for tag in ("del", "s", "strike")},
    "sup": {"vertical-align": "super"},
    "sub": {"vertical-align": "sub"},
}
_SCRIPTS = {"super": Script.RAISED, "sub": Script.LOWERED}
_SAME_AS = {"text-decoration-line": "text-decoration", "list-style": "list-style-type"}
_MATTERS = re.compile("display|visib|decoration|vertical|opacity|overflow|list-|relative", re.I)
_SIMPLE_SELECTOR = re.compile(r"[a-z\d]*[.#][\w-]+")
_NAME = re.compile(r"[.#][\w-]+")
_SMALL = re.compile(r"0?\.[4-7]\d*em|[4-7]\d(\.\d+)?%")
_SHIFT = re.compile(r"(-?)0?\.[2-6]\d*em")
_ZERO = re.compile(r"0(\.0*)?(px|pt|em|%)?")


class Sheet:
    """A style sheet's rules for a single class or id."""

    def __init__(self, source: str) -> None:
        self.rules: dict[str, Style] = defaultdict(dict)
        # Tabs and accordions are hidden by one rule and shown by another, so they are content.
        self.shown: set[str] = set()
        self._learn(tinycss2.parse_stylesheet(source))

    def _learn(self, rules: Iterable[Any], *, is_conditional: bool = False) -> None:
        for rule in rules:
            if rule.type == "at-rule" and rule.content and not is_conditional:
                self._learn(tinycss2.parse_rule_list(rule.content), is_conditional=True)
            elif rule.type == "qualified-rule":
                style = _declared(rule.content)
                # In a style sheet, these are where a fade or a slide starts from.
                style = {it: style[it] for it in style.keys() - {"opacity", "overflow"}}
                for selector in map(str.strip, tinycss2.serialize(rule.prelude).split(",")):
                    if _SIMPLE_SELECTOR.fullmatch(selector) and not is_conditional:
                        self.rules[selector] |= style
                    if style.get("display", "none") != "none":
                        self.shown.update(_NAME.findall(selector.rpartition(" ")[2]))


class Styles:
    """Follows inline styles, the page's own sheets, and those that come with it in a book."""

    def __init__(self, root: Element, linked: Sequence[Sheet] = ()) -> None:
        own = (it.text or "" for it in root.iter("style") if is_for_screen(it))
        self._sheets = [*linked, Sheet("\n".join(own))]

    def of(self, element: Element) -> Style:
        style = dict(_OF_TAG.get(element.tag, {}))
        if element.get("hidden") not in (None, "until-found"):
            style["display"] = "none"
        names = [*(f".{it}" for it in element.get("class", "").split()), f"#{element.get('id')}"]
        for selector in (*names, *(element.tag + name for name in names)):
            for sheet in self._sheets:
                style |= sheet.rules.get(selector, {})
        if _MATTERS.search(inline := element.get("style", "")):
            style |= _declared(inline)
        if element.get("role") == "tabpanel" or element.tag in ("html", "body"):
            return {}
        is_shown = any(sheet.shown.intersection(names) for sheet in self._sheets)
        if is_shown and not inline and element.get("hidden") is None:
            style.pop("display", None)
        return style


def is_for_screen(sheet: Element) -> bool:
    return sheet.get("media", "all") in ("all", "screen")


def look_of(style: Style, outer: Look) -> Look:
    if not style or outer.omission:
        return outer
    if _is_hidden(style):
        return replace(outer, omission=HIDDEN)
    if "line-through" in style.get("text-decoration", ""):
        return replace(outer, omission=STRUCK)
    return replace(outer, script=_script(style) or outer.script)


def _script(style: Style) -> Script | None:
    """Word processors also export raised text as small type that is moved."""
    is_moved = style.get("position") == "relative" and _SMALL.fullmatch(style.get("font-size", ""))
    if is_moved and (shift := _SHIFT.fullmatch(style.get("top", ""))):
        return Script.RAISED if shift[1] else Script.LOWERED
    return _SCRIPTS.get(style.get("vertical-align", ""))


def _is_hidden(style: Style) -> bool:
    is_flat = any(_ZERO.fullmatch(style.get(name, "")) for name in ("height", "max-height"))
    return (
        style.get("display") == "none"
        or style.get("visibility") in ("hidden", "collapse")
        or bool(_ZERO.fullmatch(style.get("opacity", "")))
        or (is_flat and style.get("overflow") == "hidden")
    )


def _declared(source: Any) -> Style:
    style = {}
    for found in tinycss2.parse_blocks_contents(source):
        if found.type == "declaration":
            name = _SAME_AS.get(found.lower_name, found.lower_name)
            style[name] = tinycss2.serialize(found.value).strip().lower()
    return style
