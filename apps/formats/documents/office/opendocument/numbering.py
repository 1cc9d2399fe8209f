"""The numbers before OpenDocument's list items and headings."""

from apps.formats.documents.office.opendocument.styles import OUTLINE, Style, Styles
from apps.formats.documents.writing.lists import Count, SlideCount
from apps.formats.documents.writing.numerals import whole
from apps.formats.documents.xml_tree import Element, attribute, attributes, name_of

_LISTS = ("list", "list-item", "list-header", "numbered-paragraph")


class Numbering:
    def __init__(self, styles: Styles) -> None:
        self._styles = styles
        self._outline = Count()
        self._counts: dict[Element, Count] = {}
        self._by_id: dict[str, Count] = {}
        self._last_in_style: dict[str, Count] = {}

    def next(self, paragraph: Element, style: Style) -> tuple[int, str]:
        """Counts a paragraph, and gives its depth and label. Outside a list its depth is 0."""
        holder = paragraph.getparent()
        if name_of(holder) not in _LISTS:
            return 0, self._heading_label(paragraph, style) if name_of(paragraph) == "h" else ""
        lists = _lists_around(paragraph)
        depth = whole(attribute(holder, "level"), len(lists))
        earlier = next(paragraph.itersiblings("{*}p", "{*}h", "{*}list", preceding=True), None)
        if name_of(holder) == "list-header" or earlier is not None or not lists:
            return depth, ""
        names = [
            attribute(holder, "style-override"),
            *(attribute(it, "style-name") for it in lists),
        ]
        name = next(filter(None, names), style.settings.get("list-style-name", ""))
        count = self._count(lists[-1], attribute(lists[-1], "style-name") or name)
        return depth, count.label(self._styles.lists.get(name, {}), depth, _start(holder))

    def _heading_label(self, heading: Element, style: Style) -> str:
        about = attributes(heading)
        is_exempt = style.settings.get("list-style-name") == ""
        if is_exempt or about.get("is-list-header") == "true" or OUTLINE not in self._styles.lists:
            return ""
        levels, depth = self._styles.lists[OUTLINE], whole(about.get("outline-level"), 1)
        start = _start(heading)
        if start is None and about.get("restart-numbering") == "true" and depth in levels:
            start = levels[depth].start
        return self._outline.label(levels, depth, start)

    def _count(self, outermost: Element, style_name: str) -> Count:
        if next(outermost.iterancestors("{*}page"), None) is not None:
            # On a slide, one run of numbers is stored as several lists.
            earlier = self._counts.get(outermost.getprevious())
            return self._counts.setdefault(outermost, earlier or SlideCount())
        if outermost not in self._counts:
            about = attributes(outermost)
            count = self._by_id.get(about.get("continue-list") or about.get("list-id", ""))
            if count is None and about.get("continue-numbering") == "true":
                count = self._last_in_style.get(style_name)
            self._counts[outermost] = self._last_in_style[style_name] = count or Count()
            if list_id := about.get("list-id") or about.get("id"):
                self._by_id[list_id] = self._counts[outermost]
        return self._counts[outermost]


def _lists_around(paragraph: Element) -> list[Element]:
    """Innermost first. A note or a text box in an item starts afresh."""
    lists = []
    for holder in paragraph.iterancestors():
        if name_of(holder) not in _LISTS:
            break
        if name_of(holder) in ("list", "numbered-paragraph"):
            lists.append(holder)
    return lists


def _start(element: Element) -> int | None:
    start = attribute(element, "start-value")
    return whole(start) if start else None
