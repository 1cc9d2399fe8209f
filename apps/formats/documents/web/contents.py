"""Tables of contents: lists of links that only repeat the names of headings or of other files."""

import re
from pathlib import PurePosixPath
from urllib.parse import unquote

from apps.core.text import one_line
from apps.formats.documents.xml_tree import Element

_FEWEST_LINKS = 2
_NOT_LETTERS = re.compile(r"[\W\d_]+")
_PAGES = {".md", ".markdown", ".html", ".htm", ".xhtml"}


def links_in(listing: Element) -> list[Element]:
    """Empty unless the list holds nothing else."""
    links = listing.findall(".//a[@href]")
    is_all = _squeezed([listing]) == _squeezed(links)
    return links if len(links) >= _FEWEST_LINKS and is_all else []


def headings_of(root: Element) -> set[str]:
    return {_key(label_of(it)) for it in root.iter("h1", "h2", "h3", "h4", "h5", "h6")} - {""}


def repeat_headings(links: list[Element], headings: set[str]) -> bool:
    return bool(links) and all(
        link.get("href").startswith("#") and _key(label_of(link)) in headings for link in links
    )


def name_pages(links: list[Element]) -> bool:
    """Most say no more than their file's name, unlike "Three weeks of leave"."""
    paths = (PurePosixPath(unquote(link.get("href").partition("#")[0])) for link in links)
    named = sum(
        path.suffix.lower() in _PAGES and _key(label_of(link)) in _key(path.stem)
        for link, path in zip(links, paths, strict=True)
    )
    return named > len(links) / 2


def label_of(element: Element) -> str:
    return one_line("".join(element.itertext()))


def _squeezed(elements: list[Element]) -> str:
    return "".join(map(label_of, elements)).replace(" ", "")


def _key(text: str) -> str:
    return _NOT_LETTERS.sub("", text.casefold())
