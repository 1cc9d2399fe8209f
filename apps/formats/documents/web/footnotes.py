"""Footnotes in HTML: a raised or marked link, and the part of the page that it leads to."""

import re
from dataclasses import dataclass
from urllib.parse import unquote

from apps.formats.documents.xml_tree import Element

_MARK = re.compile(r"[\[(]?(\d{1,4}|[a-z]|[ivx]{1,6}|[*†‡§]{1,3})[\])]?")
_HOLDERS = ("li", "aside", "p", "div", "dd")
_LONGEST_NOTE = 5000


@dataclass(frozen=True)
class Reference:
    mark: str
    # None if the note is in another file.
    note: Element | None


def references(root: Element) -> dict[Element, Reference]:
    """By the link. A note's own link back to the text is none."""
    links = [(link, mark) for link in root.iterfind(".//a[@href]") if (mark := _mark(link))]
    if not links:
        return {}
    targets = {it.get("id") or it.get("name"): it for it in root.xpath("//*[@id] | //a[@name]")}
    order = {element: index for index, element in enumerate(root.iter())}
    found = {}
    for link, mark in links:
        target = targets.get(unquote(link.get("href").partition("#")[2]))
        if target is None:
            found[link] = Reference(mark, None)
        elif order[target] > order[link] or _is_declared(link):
            found[link] = Reference(mark, _note_at(target, link))
    return found


def addresses(found: dict[Element, Reference]) -> set[str]:
    """Where the marks of the notes are."""
    marks = (link for link, reference in found.items() if reference.note is not None)
    return {f"#{link.get('id') or link.get('name')}" for link in marks}


def is_way_back(link: Element, marks: set[str]) -> bool:
    """A note's link to its mark, or a heading's link to itself."""
    if link.get("href") in marks and _MARK.fullmatch(_text(link)):
        return True
    return "#" in link.get("href", "") and _text(link).strip("\ufe0e\ufe0f") in set("↩↑^¶#")


def _mark(link: Element) -> str:
    is_raised = link.getparent().tag == "sup" or link.find(".//sup") is not None
    is_word_note = re.match("#_(ftn|edn)", link.get("href"))
    if "#" not in link.get("href") or not (is_raised or is_word_note or _is_declared(link)):
        return ""
    found = _MARK.fullmatch(_text(link))
    return found[1] if found else ""


def _is_declared(link: Element) -> bool:
    return "noteref" in link.get("role", "") + link.get("epub:type", "")


def _note_at(target: Element, link: Element) -> Element | None:
    holder = target if target.tag in _HOLDERS else next(target.iterancestors(*_HOLDERS), None)
    if holder is None or holder in link.iterancestors():
        return None
    text = _text(holder)
    opens_it = holder is target or text.startswith(_text(target))
    return holder if opens_it and (_is_declared(link) or len(text) <= _LONGEST_NOTE) else None


def _text(element: Element) -> str:
    return "".join(element.itertext()).strip()
