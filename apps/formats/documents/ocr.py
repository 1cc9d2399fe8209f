"""Scans and photographs, read by the optional `ocr` extra."""

import io
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from itertools import groupby
from typing import Any

from PIL import Image, ImageOps

from apps.formats.documents.layout.document import read_pages
from apps.formats.documents.layout.geometry import Page, Span
from apps.formats.documents.types import Extracted, Limits, Unreadable, check_page_count

# About 160 dots an inch on an A4 page.
LONGEST_SIDE = 1900

_A4_HEIGHT = 842
_INSTALL = "Install the `ocr` extra (pip install 'depthaware[ocr]') and upload it again."
_OUT_OF_TIME = "Split the file, or raise DEPTHAWARE_EXTRACTION_SECONDS."


def is_installed() -> bool:
    return find_spec("rapidocr") is not None


def deadline_for(limits: Limits) -> float:
    """No page is begun after this, so that a long scan still gives the pages read so far."""
    return time.monotonic() + limits.seconds * 0.8


def read_image(content: bytes, limits: Limits) -> Extracted:
    if not is_installed():
        raise Unreadable(f"The file is an image, and reading it needs OCR. {_INSTALL}")
    deadline, image = deadline_for(limits), Image.open(io.BytesIO(content))
    # Only in a TIFF are the further frames pages.
    count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
    check_page_count(count, limits)
    pages: list[Page] = []
    while len(pages) < count and time.monotonic() < deadline:
        image.seek(len(pages))
        pages.append(recognise(_upright_on_white(image), len(pages) + 1, _A4_HEIGHT))
    return with_unread_pages(read_pages(pages), range(len(pages) + 1, count + 1))


def recognise(image: Image.Image, number: int, height: float) -> Page:
    """`height` is the page's, in points."""
    found = _engine()(image.convert("RGB"))
    lines = zip(found.txts, found.boxes, strict=True) if found.txts else ()
    spans = [
        _span(text, corners * height / image.height) for text, corners in lines if text.strip()
    ]
    return Page(number, height, spans, is_scanned=True)


def with_unread_pages(found: Extracted, unread: Sequence[int]) -> Extracted:
    """Names the scanned pages that were not read: in an error if that leaves nothing."""
    if not unread:
        return found
    pages = named_pages(unread)
    message = (
        f"OCR ran out of time before scanned {pages}. {_OUT_OF_TIME}"
        if is_installed()
        else f"No text could be read from scanned {pages} without OCR. {_INSTALL}"
    )
    if not found.blocks:
        raise Unreadable(message)
    return replace(found, warnings=[message, *found.warnings])


def named_pages(numbers: Sequence[int]) -> str:
    return f"pages {_as_ranges(numbers)}" if len(numbers) > 1 else f"page {numbers[0]}"


def _span(text: str, corners: Any) -> Span:
    (left, top), (right, bottom) = corners.min(axis=0).tolist(), corners.max(axis=0).tolist()
    return Span(left, top, right, max(bottom, top + 1), text.strip())


def _as_ranges(numbers: Sequence[int]) -> str:
    runs = groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0])
    groups = ([str(number) for _, number in run] for _, run in runs)
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 3 else ", ".join(run) for run in groups)


def _upright_on_white(image: Image.Image) -> Image.Image:
    upright = ImageOps.exif_transpose(image).convert("RGBA")
    upright.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    return Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright)


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    threads = {"EngineConfig.onnxruntime.intra_op_num_threads": 2}
    return RapidOCR(params={"Global.log_level": "critical", **threads})
