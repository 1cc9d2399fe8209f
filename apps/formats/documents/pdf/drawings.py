"""The rules, shading, drawn bullets and pictures of a page."""

from collections.abc import Callable, Iterator
from ctypes import c_float, c_int, c_uint
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from apps.formats.documents.layout.geometry import Box
from apps.formats.documents.pdf.frame import Frame

WHITE = (255, 255, 255, 255)

_THICKEST_RULE = 2.5
_LARGEST_BULLET = 7
# A map or a plot has more, and no table.
_MOST_SEGMENTS = 20_000
_DEEPEST_NESTING = 15

Colour = tuple[int, int, int, int]
Point = tuple[float, float]


@dataclass
class Drawings:
    rules: list[Box] = field(default_factory=list)
    fills: list[tuple[Box, Colour]] = field(default_factory=list)
    dots: list[Box] = field(default_factory=list)
    images: list[Box] = field(default_factory=list)
    paths: int = 0
    segments: int = 0


def drawings_on(page: pdfium.PdfPage, frame: Frame) -> Drawings:
    found = Drawings()
    count = pdfium_c.FPDFPage_CountObjects(page)
    objects = (pdfium_c.FPDFPage_GetObject(page.raw, index) for index in range(count))
    for kind, drawn, outer in _leaves(objects, pdfium.PdfMatrix(), 0):
        edges = [c_float() for _ in range(4)]
        pdfium_c.FPDFPageObj_GetBounds(drawn, *edges)
        box = frame.box(*outer.on_rect(*(edge.value for edge in edges)))
        if kind == pdfium_c.FPDF_PAGEOBJ_IMAGE:
            found.images.append(box)
        elif kind == pdfium_c.FPDF_PAGEOBJ_PATH:
            found.paths += 1
            found.segments += pdfium_c.FPDFPath_CountSegments(drawn)
            if found.segments < _MOST_SEGMENTS:
                _add_path(found, drawn, box, _outlines(drawn, outer, frame))
    return found


def colour_of(read: Callable[..., int], drawn: Any) -> Colour:
    red, green, blue, alpha = c_uint(), c_uint(), c_uint(), c_uint(255)
    read(drawn, red, green, blue, alpha)
    return red.value, green.value, blue.value, alpha.value


def _leaves(
    objects: Iterator[Any], outer: pdfium.PdfMatrix, depth: int
) -> Iterator[tuple[int, Any, pdfium.PdfMatrix]]:
    """Everything but text, with the matrix of the groups that it lies in."""
    for drawn in objects:
        kind = pdfium_c.FPDFPageObj_GetType(drawn)
        if kind == pdfium_c.FPDF_PAGEOBJ_FORM and depth < _DEEPEST_NESTING:
            count = pdfium_c.FPDFFormObj_CountObjects(drawn)
            inner = (pdfium_c.FPDFFormObj_GetObject(drawn, index) for index in range(count))
            yield from _leaves(inner, _matrix(drawn).multiply(outer), depth + 1)
        elif kind != pdfium_c.FPDF_PAGEOBJ_TEXT:
            yield kind, drawn, outer


def _add_path(found: Drawings, path: Any, box: Box, outlines: Iterator[list[Point]]) -> None:
    is_filled, is_stroked = c_int(), c_int()
    pdfium_c.FPDFPath_GetDrawMode(path, is_filled, is_stroked)
    fill = colour_of(pdfium_c.FPDFPageObj_GetFillColor, path)
    if 2 < box.width < _LARGEST_BULLET and abs(box.width - box.height) < 0.5:
        found.dots.append(box)
        return
    if is_filled and not is_stroked and _is_rule(box):
        found.rules += [box] if fill[3] and fill != WHITE else []
        return
    for points in outlines:
        whole = _around(points)
        if is_stroked:
            sides = map(_around, pairwise(points))
            found.rules += [it for it in sides if min(it.width, it.height) < 1 and _is_rule(it)]
        if is_filled and fill[3] and not _is_rule(whole):
            found.fills.append((whole, fill))
        elif is_filled and fill[3] and fill != WHITE and not is_stroked:
            found.rules.append(whole)


def _outlines(path: Any, outer: pdfium.PdfMatrix, frame: Frame) -> Iterator[list[Point]]:
    matrix, x, y = _matrix(path).multiply(outer), c_float(), c_float()
    points: list[Point] = []
    for index in range(pdfium_c.FPDFPath_CountSegments(path)):
        segment = pdfium_c.FPDFPath_GetPathSegment(path, index)
        if points and pdfium_c.FPDFPathSegment_GetType(segment) == pdfium_c.FPDF_SEGMENT_MOVETO:
            yield points
            points = []
        pdfium_c.FPDFPathSegment_GetPoint(segment, x, y)
        points.append(frame.point(*matrix.on_point(x.value, y.value)))
    if points:
        yield points


def _is_rule(box: Box) -> bool:
    return min(box.width, box.height) <= _THICKEST_RULE < max(box.width, box.height)


def _around(points: list[Point] | tuple[Point, Point]) -> Box:
    xs, ys = zip(*points, strict=True)
    return Box(min(xs), min(ys), max(xs), max(ys))


def _matrix(drawn: Any) -> pdfium.PdfMatrix:
    matrix = pdfium_c.FS_MATRIX()
    pdfium_c.FPDFPageObj_GetMatrix(drawn, matrix)
    return pdfium.PdfMatrix.from_raw(matrix)
