"""Warnings for what a document shows and cannot be read as text."""

import re

from apps.formats.documents.writing.writer import Writer

# Smaller pictures are icons, signatures and logos.
_SMALLEST_SQUARE_CM = 16
_CM_PER_UNIT = {"cm": 1, "mm": 0.1, "in": 2.54, "pt": 2.54 / 72, "pc": 2.54 / 6, "px": 2.54 / 96}
_LENGTH = re.compile(r"(\d+(?:\.\d*)?|\.\d+)(cm|mm|in|pt|pc|px)")
_LOGO = re.compile(r"(?<![a-z])logo(?![a-z])", re.IGNORECASE)


def image(out: Writer, name: str, width_cm: float, height_cm: float) -> None:
    if width_cm * height_cm >= _SMALLEST_SQUARE_CM and not (out.is_margin or _LOGO.search(name)):
        out.warn("An image was not read.", name)


def embedded(out: Writer, name: str) -> None:
    out.warn("An embedded object was not read.", name)


def centimetres(length: str) -> float:
    found = _LENGTH.match(length.strip())
    return float(found[1]) * _CM_PER_UNIT[found[2]] if found else 0
