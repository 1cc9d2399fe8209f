"""Jupyter notebooks: their prose, their code, and the text that the code printed."""

import json
import re
from collections.abc import Iterator
from typing import Any

from apps.formats.documents import markdown, plain, web
from apps.formats.documents.left_out import listed
from apps.formats.documents.types import Block, Extracted, Kind, Limits, Unreadable
from apps.formats.documents.writing import titles

_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_BASE64 = re.compile(r"(?<=;base64,)[A-Za-z0-9+/=]+|[A-Za-z0-9+/]{400,}=*")
# What Python prints for an object that has no text, such as <Figure size 640x480 with 1 Axes>.
_STAND_IN = re.compile(r"\[?<[A-Za-z_][\w.]*[ :][^\n]*>\]?|<[\w]+\.[\w.]+>")


def read_notebook(content: bytes, limits: Limits) -> Extracted:
    text, warnings = plain.decoded(content)
    notebook = json.loads(text, strict=False)
    if "worksheets" in notebook:
        raise Unreadable("The notebook is in a format older than version 4. Save it again.")
    cells = notebook["cells"]
    parts = [part for cell in cells for part in _parts(cell)]
    warnings += [warning for part in parts for warning in part.warnings]
    blocks = [block for part in parts for block in part.blocks]
    title = (parts[0].title if parts else "") or titles.opening_heading(blocks)
    return Extracted(blocks, [*dict.fromkeys(warnings), *_pictures(cells)], title=title)


def _parts(cell: dict[str, Any]) -> Iterator[Extracted]:
    source = _text(cell.get("source"))
    if cell.get("cell_type") == "markdown":
        yield markdown.blocks_of(source)
    elif source.strip():
        kind = Kind.CODE if cell.get("cell_type") == "code" else Kind.PARAGRAPH
        yield Extracted([Block(source.strip("\n"), kind)])
    if outputs := "\n".join(filter(None, map(_output, cell.get("outputs") or []))):
        yield Extracted([Block(outputs, Kind.NOTE, label="Output")])


def _output(output: dict[str, Any]) -> str:
    if output.get("output_type") == "error":
        return _text(f"{output.get('ename')}: {output.get('evalue')}")
    data = output.get("data") or {}
    if "<table" in (html := _text(data.get("text/html"))):
        return web.blocks_of(html).text
    if "text/markdown" in data:
        return markdown.blocks_of(_text(data["text/markdown"])).text
    text = _text(output.get("text") or data.get("text/plain")).strip("\n")
    if not text or (data and _STAND_IN.fullmatch(text)):
        return web.blocks_of(html).text if html else ""
    # A progress bar writes over its line.
    return "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n"))


def _text(lines: str | list[str] | None) -> str:
    return _BASE64.sub("…", _COLOUR.sub("", "".join(lines or ""))).replace("\r\n", "\n")


def _pictures(cells: list[dict[str, Any]]) -> Iterator[str]:
    numbers = [str(number) for number, cell in enumerate(cells, start=1) if _has_picture(cell)]
    if numbers:
        where = "cells" if len(numbers) > 1 else "cell"
        yield f"Images were not read, in {where} {listed(numbers)}."


def _has_picture(cell: dict[str, Any]) -> bool:
    kinds = (kind for output in cell.get("outputs") or [] for kind in output.get("data") or {})
    return bool(cell.get("attachments")) or any(kind.startswith("image/") for kind in kinds)
