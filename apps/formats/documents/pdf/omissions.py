"""Text that is in the file but not meant to be read: struck out, or invisible."""

import math
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

import pypdfium2 as pdfium
from PIL import Image

from apps.formats.documents.layout.geometry import Box, overlap
from apps.formats.documents.pdf.characters import Characters, Piece
from apps.formats.documents.pdf.drawings import WHITE, Colour, Drawings
from apps.formats.documents.pdf.frame import Frame

FEWEST_OUTLINED_LETTERS = 200

# Out of 255.
_FAINTEST_CONTRAST = 10
_SMALLEST_LEGIBLE = 1
_LONGEST_SIDE = 1200


def without_struck(
    pieces: Sequence[Piece], characters: Characters, rules: Sequence[Box], marked: Sequence[Box]
) -> list[Piece]:
    """`marked` is what annotations strike out."""
    lines = sorted((rule for rule in rules if rule.width > rule.height), key=lambda it: it.middle)
    strikes = [*marked, *_strikes(pieces, lines)]
    if not strikes:
        return list(pieces)
    kept = []
    for piece in pieces:
        box = piece.box
        over = [it for it in strikes if it.top <= box.middle <= it.bottom and it.shares_column(box)]
        for letter in characters.letters(piece) if over and piece.text else [piece]:
            is_struck = any(strike.holds(letter.box) for strike in over)
            kept.append(replace(letter, text="") if is_struck else letter)
    return kept


def _strikes(pieces: Sequence[Piece], lines: Sequence[Box]) -> Iterator[Box]:
    """A strike runs through the small letters and ends with the words. An underline lies lower,
    and the rule of a table or a chart runs on.
    """
    heights = [line.middle for line in lines]
    crossed: dict[Box, list[Box]] = {}
    for piece in pieces if lines else ():
        size, baseline = piece.style.size, piece.style.baseline
        first, last = (bisect(heights, baseline - share * size) for share in (0.52, 0.14))
        for line in lines[first:last]:
            if piece.style.is_upright and overlap(line, piece.box) > size / 6:
                crossed.setdefault(line, []).append(piece.box)
    for line, boxes in crossed.items():
        size = boxes[0].height
        left, right = min(it.left for it in boxes), max(it.right for it in boxes)
        if line.height < size / 4 and line.left > left - size and line.right < right + size:
            yield replace(line, top=line.middle - size / 3, bottom=line.middle + size / 3)


def without_hidden(
    pieces: Sequence[Piece], page: pdfium.PdfPage, frame: Frame, drawings: Drawings
) -> list[Piece]:
    picture = cache(lambda: _picture(page, frame))
    papers = {WHITE, *(colour for _, colour in drawings.fills)}
    colours = {piece.style.colour for piece in pieces}
    risky = {it for it in colours if it and any(_are_alike(it, paper) for paper in papers)}

    def is_hidden(piece: Piece) -> bool:
        colour = piece.style.colour
        if colour is None or piece.style.size < _SMALLEST_LEGIBLE:
            # Over a scan, or over letters drawn as outlines, it says what they show.
            is_layer = any(image.holds(piece.box) for image in drawings.images)
            return not is_layer and drawings.paths < FEWEST_OUTLINED_LETTERS
        if colour not in risky or not piece.style.is_upright:
            return False
        box = piece.box
        paper = next((fill for at, fill in reversed(drawings.fills) if at.holds(box)), WHITE)
        # Only the painted page shows whether a picture or a gradient lies behind it.
        return _are_alike(colour, paper) and _is_blank(picture(), box, frame)

    return [replace(it, text="") if is_hidden(it) else it for it in pieces]


def _are_alike(one: Colour, other: Colour) -> bool:
    return all(abs(a - b) < _FAINTEST_CONTRAST for a, b in zip(one[:3], other[:3], strict=True))


def _picture(page: pdfium.PdfPage, frame: Frame) -> Image.Image:
    rotation = (90 * frame.turns - page.get_rotation()) % 360
    scale = _LONGEST_SIDE / max(page.get_size())
    picture: Image.Image = page.render(scale, rotation, draw_annots=False).to_pil().convert("L")
    return picture


def _is_blank(picture: Image.Image, box: Box, frame: Frame) -> bool:
    scale = picture.width / frame.page.width
    # The edges may touch what stands beside it.
    across, down = min(box.width / 3, 1.5), box.height / 4
    left, top = int((box.left + across) * scale), int((box.top + down) * scale)
    right, bottom = math.ceil((box.right - across) * scale), int((box.bottom - down) * scale) + 1
    if not frame.page.holds(box) or not left < right <= picture.width:
        return False
    shades = [
        shade for shade, n in enumerate(picture.crop((left, top, right, bottom)).histogram()) if n
    ]
    return shades[-1] - shades[0] < _FAINTEST_CONTRAST
