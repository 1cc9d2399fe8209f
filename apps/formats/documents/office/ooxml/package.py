"""The parts of an Office file, and the links between them."""

import posixpath
import zipfile
from collections.abc import Iterator
from functools import cached_property
from urllib.parse import unquote

from apps.formats.documents import xml_tree
from apps.formats.documents.xml_tree import Element


class Part:
    def __init__(self, archive: zipfile.ZipFile, path: str, known: dict[str, "Part"]) -> None:
        self._archive, self._path, self._known = archive, path, known

    @cached_property
    def xml(self) -> Element:
        return xml_tree.parse_xml(self._archive.read(self._path))

    def linked(self, *kinds: str) -> list["Part"]:
        return [part for kind, part in self._links.values() if kind in kinds]

    def linked_xml(self, kind: str) -> Element:
        return next((part.xml for part in self.linked(kind)), xml_tree.nothing())

    def target(self, element: Element, name: str = "id") -> "Part | None":
        """The part that an attribute such as r:id leads to."""
        link = next((it for key, it in element.items() if key.endswith(f"}}{name}")), "")
        return self._links[link][1] if link in self._links else None

    @cached_property
    def _links(self) -> dict[str, tuple[str, "Part"]]:
        folder, name = posixpath.split(self._path)
        listing = self._known.get(posixpath.join(folder, "_rels", f"{name}.rels").lower())
        links = {}
        for link in listing.xml.iter("{*}Relationship") if listing else ():
            path = posixpath.join("/", folder, unquote(link.get("Target", "")).replace("\\", "/"))
            if part := self._known.get(posixpath.normpath(path).lstrip("/").lower()):
                links[link.get("Id")] = link.get("Type", "").rpartition("/")[2], part
        return links


def main_part(archive: zipfile.ZipFile) -> Part:
    known: dict[str, Part] = {}
    for path in archive.namelist():
        known[path.lower()] = Part(archive, path, known)
    return Part(archive, "", known).linked("officeDocument")[0]


def children(element: Element) -> Iterator[Element]:
    """Of content that is stored twice, for new and for old programs, only the first."""
    for child in element:
        if xml_tree.name_of(child) != "AlternateContent":
            yield child
        elif len(child):
            yield from children(child[0])


def is_true(value: str | None) -> bool:
    return value in ("1", "true", "on")
