"""An xlsx sheet's layout, which openpyxl shows only with every cell of the workbook in memory."""

import io
import posixpath
import zipfile
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from lxml import etree
from openpyxl.cell.rich_text import CellRichText
from openpyxl.utils import coordinate_to_tuple

from apps.formats.sheet_layout.types import Comment, Layout, Place, runs_of, unescaped

_LAST_COLUMN = 16_384


class Package:
    """The parts of an xlsx file."""

    def __init__(self, content: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(content))
        self._names = set(self._archive.namelist())

    def layout_of(self, sheet_name: str) -> Layout:
        path = self._sheet_paths[sheet_name]
        layout = Layout(comments=self._comments(path))
        self._read_grid(path, layout)
        for drawing in self._linked(path, "drawing").values():
            layout.text_boxes += filter(None, map(_shape_text, self._xml(drawing).iter("{*}sp")))
            pictures = self._linked(drawing, "image").values()
            layout.picture_sizes += [self._archive.getinfo(it).file_size for it in pictures]
        layout.has_objects = bool(self._linked(path, "oleObject") or self._linked(path, "package"))
        return layout

    @cached_property
    def _book_path(self) -> str:
        return next(iter(self._linked("", "officeDocument").values()), "xl/workbook.xml")

    @cached_property
    def _sheet_paths(self) -> dict[str, str]:
        paths = self._linked(self._book_path, "")
        return {
            sheet.get("name"): paths.get(sheet.xpath("string(@*[local-name() = 'id'])"), "")
            for sheet in self._xml(self._book_path).iter("{*}sheet")
        }

    @cached_property
    def _awaits_calculation(self) -> bool:
        settings = self._xml(self._book_path).iter("{*}calcPr")
        return any(_is_on(it, "fullCalcOnLoad") for it in settings)

    def _read_grid(self, path: str, layout: Layout) -> None:
        results: dict[Place, str | None] = {}
        line = 0
        for element in self._stream(path, "{*}row", "{*}col", "{*}mergeCell"):
            if element.tag.endswith("row"):
                line = int(float(element.get("r", line + 1)))
                _read_row(element, line, layout, results)
            elif element.tag.endswith("mergeCell"):
                corners = element.get("ref").split(":")
                layout.merged.append((_place(corners[0]), _place(corners[-1])))
            elif _is_on(element, "hidden"):
                last = min(int(element.get("max")), _LAST_COLUMN)
                layout.hidden_columns.update(range(max(1, int(element.get("min"))), last + 1))
        # Some programs that cannot calculate store a zero for every formula.
        are_stand_ins = self._awaits_calculation and set(results.values()) <= {"0", None}
        layout.unsaved_formulas = [at for at, it in results.items() if it is None or are_stand_ins]

    def _comments(self, path: str) -> list[Comment]:
        """A thread is also stored as a plain comment, inside a notice for older programs."""
        people = self._elements(self._book_path, "person", "person")
        threads = list(self._elements(path, "threadedComment", "threadedComment"))
        names = {it.get("id"): it.get("displayName", "") for it in people} if threads else {}
        comments = [
            Comment(_place(it.get("ref")), names.get(it.get("personId"), ""), _text(it, "text"))
            for it in threads
        ]
        threaded = {comment.place for comment in comments}
        authors = dict(
            enumerate(it.text or "" for it in self._elements(path, "comments", "author"))
        )
        plain = (
            Comment(_place(it.get("ref")), authors.get(int(it.get("authorId")), ""), _text(it, "t"))
            for it in self._elements(path, "comments", "comment")
        )
        return comments + [comment for comment in plain if comment.place not in threaded]

    def _elements(self, path: str, relation: str, tag: str) -> Iterator[Any]:
        for part in self._linked(path, relation).values():
            yield from self._xml(part).iter(f"{{*}}{tag}")

    def _linked(self, path: str, relation: str) -> dict[str, str]:
        """By the link's id, the parts that `path` links to."""
        folder, name = posixpath.split(path)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        links = self._xml(listing).iter("{*}Relationship") if listing in self._names else ()
        targets = {
            link.get("Id"): posixpath.normpath(posixpath.join(folder, link.get("Target")))
            for link in links
            if link.get("Type").endswith(relation)
        }
        return {key: part for key, it in targets.items() if (part := it.lstrip("/")) in self._names}

    def _xml(self, path: str) -> Any:
        return etree.fromstring(self._archive.read(path), etree.XMLParser(resolve_entities=False))

    def _stream(self, path: str, *tags: str) -> Iterator[Any]:
        with self._archive.open(path) as part:
            for _, element in etree.iterparse(part, tag=tags, resolve_entities=False):
                yield element
                element.clear()


def _read_row(row: Any, line: int, layout: Layout, results: dict[Place, str | None]) -> None:
    if _is_on(row, "hidden"):
        layout.hidden_rows.add(line)
    if next(row.iter("{*}f", "{*}rPr"), None) is None:
        return
    place = (line, 0)
    for cell in row.iterfind("{*}c"):
        place = _place(cell.get("r")) if cell.get("r") else (line, place[1] + 1)
        if cell.find("{*}f") is not None:
            result = cell.findtext("{*}v")
            results[place] = result if result or cell.get("t") == "str" else None
        elif cell.find("{*}is/{*}r") is not None:
            layout.runs[place] = runs_of(CellRichText.from_tree(cell.find("{*}is")))


def _place(address: str) -> Place:
    line, column = coordinate_to_tuple(address.replace("$", ""))
    return line, column


def _is_on(element: Any, attribute: str) -> bool:
    return element.get(attribute) in ("1", "true")


def _text(element: Any, tag: str) -> str:
    return unescaped("".join(it.text or "" for it in element.iter(f"{{*}}{tag}")))


def _shape_text(shape: Any) -> str:
    return "\n".join(_text(paragraph, "t") for paragraph in shape.iter("{*}p")).strip()
