"""Charts, diagrams, pictures and objects, which Word and PowerPoint store alike."""

import re
from collections import defaultdict

from apps.formats.documents import tabular
from apps.formats.documents.office.ooxml.package import Part, is_true
from apps.formats.documents.types import Block, Kind
from apps.formats.documents.writing import figures
from apps.formats.documents.writing.numerals import whole
from apps.formats.documents.writing.writer import Writer
from apps.formats.documents.xml_tree import Element, attribute, child, descendant

_UNITS_PER_CM = 360_000


def write(graphic: Element, part: Part, out: Writer) -> None:
    if (embedded := descendant(graphic, "OLEObject", "oleObj", "control")) is not None:
        figures.embedded(out, embedded.get("ProgID") or embedded.get("progId") or _name(graphic))
        return
    for link in graphic.iter("{*}chart"):
        if chart := part.target(link):
            _chart(chart.xml, _name(graphic), out)
    for link in graphic.iter("{*}relIds"):
        if diagram := part.target(link, "dm"):
            out.add(*_paragraphs(diagram.xml))
    is_decorative = is_true(attribute(descendant(graphic, "decorative"), "val"))
    if descendant(graphic, "blip", "imagedata") is not None and not is_decorative:
        figures.image(out, _name(graphic), *_size(graphic))


def _name(graphic: Element) -> str:
    about = descendant(graphic, "docPr", "cNvPr")
    return attribute(about, "descr") or attribute(about, "name")


def _size(graphic: Element) -> tuple[float, float]:
    for extent in graphic.iter("{*}extent", "{*}ext"):
        if extent.get("cx"):
            return whole(extent.get("cx")) / _UNITS_PER_CM, whole(extent.get("cy")) / _UNITS_PER_CM
    style = dict(re.findall(r"([\w-]+):([^;]*)", attribute(descendant(graphic, "shape"), "style")))
    return figures.centimetres(style.get("width", "")), figures.centimetres(style.get("height", ""))


def _paragraphs(root: Element) -> list[Block]:
    texts = ("".join(it.text or "" for it in line.iter("{*}t")) for line in root.iter("{*}p"))
    return [Block(text) for text in texts if text.strip()]


def _chart(chart: Element, name: str, out: Writer) -> None:
    """Its titles, and a row for each series."""
    rows = []
    for series in chart.iter("{*}ser"):
        categories, values = _points(series, "cat", "xVal"), _points(series, "val", "yVal")
        cells = (f"{categories.get(at, '')} {value}".strip() for at, value in values.items())
        title = child(series, "tx")
        names = [] if title is None else [it.text or "" for it in title.iter("{*}v")]
        rows.append([" ".join(names), *cells])
    out.add(*_paragraphs(chart))
    if text := tabular.render_cells(rows, header_rows=0):
        out.add(Block(text, Kind.TABLE))
    else:
        figures.embedded(out, name or "chart")


def _points(series: Element, *names: str) -> dict[str, str]:
    """By their index, since an empty point is not stored."""
    points = defaultdict(list)
    for name in names:
        for point in series.iterfind(f"{{*}}{name}//{{*}}pt"):
            points[point.get("idx")].append(point.findtext("{*}v", ""))
    return {index: " ".join(reversed(texts)) for index, texts in points.items()}
