"""Word, PowerPoint and OpenDocument files.

The libraries find the parts. Their own text properties leave out text boxes, content controls,
tracked insertions and footnotes, so the parts' XML is walked instead.
"""

import io
from collections.abc import Iterator
from typing import Any

import docx.package
import pptx

from apps.formats import containers
from apps.formats.documents import markup
from apps.formats.documents.types import (
    CELL_SEPARATOR,
    Block,
    Extracted,
    Limits,
    check_page_count,
)

_OFFICE = markup.Dialect(
    paragraphs={"p"},
    skipped={"del", "moveFrom", "Fallback", "pPr", "rPr", "rt"},
    table="tbl",
    row="tr",
    cells={"tc"},
    characters={"br": "\n", "cr": "\n", "tab": " ", "ptab": " ", "noBreakHyphen": "-"},
    text_holders={"t"},
    width="*/*[local-name() = 'gridSpan']/@*",
)
_OPEN_DOCUMENT = markup.Dialect(
    paragraphs={"p", "h"},
    skipped={"tracked-changes", "annotation", "note-citation", "binary-data"},
    table="table",
    row="table-row",
    cells={"table-cell", "covered-table-cell"},
    characters={"line-break": "\n", "tab": " ", "s": " "},
    width="@*[local-name() = 'number-columns-repeated']",
)
_WORD_MARGINS = ("/footnotes", "/endnotes", "/header", "/footer")


def read_docx(content: bytes, limits: Limits) -> Extracted:
    body = docx.package.Package.open(io.BytesIO(content)).main_document_part
    margins = [
        link.target_part for link in body.rels.values() if link.reltype.endswith(_WORD_MARGINS)
    ]
    texts = (markup.text_of(markup.parse_xml(part.blob), _OFFICE) for part in [body, *margins])
    return Extracted([Block(text) for text in dict.fromkeys(texts)])


def read_pptx(content: bytes, limits: Limits) -> Extracted:
    slides = pptx.Presentation(io.BytesIO(content)).slides
    check_page_count(len(slides), limits)
    texts = ("\n\n".join(filter(None, _slide_texts(slide))) for slide in slides)
    return Extracted([Block(text, page=number) for number, text in enumerate(texts, start=1)])


def read_open_document(content: bytes, limits: Limits) -> Extracted:
    with containers.open_zip(content, max_unpacked_mb=limits.unpacked_mb) as archive:
        manifest = "META-INF/manifest.xml"
        if manifest in archive.namelist() and b"encryption-data" in archive.read(manifest):
            raise containers.needs_password()
        body = markup.parse_xml(archive.read("content.xml")).find("{*}body")
    slides = body.findall("{*}presentation/{*}page")
    check_page_count(len(slides), limits)
    texts = (markup.text_of(slide, _OPEN_DOCUMENT) for slide in slides)
    pages = [Block(text, page=number) for number, text in enumerate(texts, start=1)]
    return Extracted(pages or [Block(markup.text_of(body, _OPEN_DOCUMENT))])


def _slide_texts(slide: Any) -> Iterator[str]:
    yield markup.text_of(slide.element, _OFFICE)
    for link in slide.part.rels.values():
        if link.reltype.endswith("/chart"):
            yield _chart_text(markup.parse_xml(link.target_part.blob))
        elif link.reltype.endswith("/diagramData"):
            yield markup.text_of(markup.parse_xml(link.target_part.blob), _OFFICE)
    if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame):
        yield notes.text


def _chart_text(chart: markup.Element) -> str:
    """Its title, and a row for each series."""

    def values(series: markup.Element, part: str) -> list[str]:
        return [value.text or "" for value in series.iterfind(f"{{*}}{part}//{{*}}v")]

    rows = [
        [
            " ".join(values(series, "tx")),
            *map(" ".join, zip(values(series, "cat"), values(series, "val"), strict=False)),
        ]
        for series in chart.iter("{*}ser")
    ]
    return "\n".join([markup.text_of(chart, _OFFICE), *map(CELL_SEPARATOR.join, rows)]).strip()
