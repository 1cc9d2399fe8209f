"""Reads a PDF page by page, and says what it had to leave out."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from apps.formats import containers
from apps.formats.documents import ocr
from apps.formats.documents.layout.direction import RIGHT_TO_LEFT
from apps.formats.documents.layout.document import read_pages
from apps.formats.documents.layout.geometry import Box, Page, Span
from apps.formats.documents.layout.headings import key_of
from apps.formats.documents.left_out import HIDDEN, STRUCK, listed
from apps.formats.documents.pdf import forms, fractions, omissions, spans
from apps.formats.documents.pdf.annotations import annotations_on
from apps.formats.documents.pdf.characters import Characters, Piece
from apps.formats.documents.pdf.drawings import Drawings, drawings_on
from apps.formats.documents.pdf.frame import Frame
from apps.formats.documents.pdf.strings import string_from
from apps.formats.documents.types import Extracted, Limits, Unreadable, check_page_count

# A scan may carry a stamp or a page number as real text.
_MOST_STAMP_CHARACTERS = 80
# As a share of the page. A smaller picture is taken for a logo or an ornament.
_SMALLEST_FIGURE = 0.15
_XFA = (
    "The PDF is an XFA form, whose fields could not be read. "
    "Print it to a new PDF from Adobe Reader and upload that."
)


@dataclass
class _Findings:
    has_struck_text: bool = False
    has_hidden_text: bool = False
    has_values: bool = False
    attachments: list[str] = field(default_factory=list)
    pages_with_figures: list[int] = field(default_factory=list)
    unread_pages: list[int] = field(default_factory=list)


def read_pdf(content: bytes, limits: Limits) -> Extracted:
    deadline, findings = ocr.deadline_for(limits), _Findings()
    with _open(content) as document:
        check_page_count(len(document), limits)
        document.init_forms()
        outline, pages = _outline(document), []
        for number, page in enumerate(document, start=1):
            pages.append(replace(_page(page, number, deadline, findings), outline=outline[number]))
            page.close()
        found = read_pages(pages, string_from(pdfium_c.FPDF_GetMetaText, document, b"Title"))
        found = replace(found, warnings=list(_warnings(document, findings)))
    if _XFA in found.warnings and not found.blocks:
        raise Unreadable(_XFA)
    return ocr.with_unread_pages(found, findings.unread_pages)


def _open(content: bytes) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(content)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium_c.FPDF_ERR_PASSWORD, pdfium_c.FPDF_ERR_SECURITY):
            raise containers.needs_password() from error
        raise


def _outline(document: pdfium.PdfDocument) -> dict[int, dict[str, int]]:
    levels: dict[int, dict[str, int]] = defaultdict(dict)
    for bookmark in document.get_toc():
        destination = bookmark.get_dest()
        index = destination.get_index() if destination else None
        if index is not None:
            title = string_from(pdfium_c.FPDFBookmark_GetTitle, bookmark)
            levels[index + 1][key_of(title)] = bookmark.level + 1
    return levels


def _page(page: pdfium.PdfPage, number: int, deadline: float, findings: _Findings) -> Page:
    text = page.get_textpage()
    frame = Frame.of(page, text)
    characters, drawings = Characters(text, frame), drawings_on(page, frame)
    added = annotations_on(page, frame)
    findings.attachments += added.attachments
    findings.has_values |= any(it.value not in ("", forms.UNTICKED) for it in added.fields)
    is_picture = _is_picture(characters.text.strip(), drawings, frame.page)
    if is_picture and ocr.is_installed() and time.monotonic() < deadline:
        picture = page.render(scale=ocr.LONGEST_SIDE / max(page.get_size())).to_pil()
        return replace(ocr.recognise(picture, number, page.get_height()), notes=added.comments)
    drawn = forms.without_blanks(list(characters.pieces()), added.fields)
    visible = omissions.without_hidden(drawn, page, frame, drawings)
    pieces = omissions.without_struck(visible, characters, drawings.rules, added.strikes)
    findings.has_hidden_text |= _length(visible) < _length(drawn)
    findings.has_struck_text |= _length(pieces) < _length(visible)
    if not RIGHT_TO_LEFT.search(characters.text):
        pieces = fractions.with_fractions(pieces, drawings.rules)
    found = spans.spans_of(pieces, characters, drawings.rules)
    if is_picture:
        findings.unread_pages.append(number)
    elif any(_is_figure(image, found, frame.page) for image in drawings.images):
        findings.pages_with_figures.append(number)
    filled = forms.with_values(list(spans.with_bullets(found, drawings.dots)), added.fields)
    is_layer = _length([it for it in pieces if it.style.colour is None]) > _length(pieces) / 2
    asides = spans.asides_of(pieces)
    return Page(number, frame.page.height, filled, drawings.rules, added.comments, asides, is_layer)


def _length(pieces: Sequence[Piece]) -> int:
    return sum(len(piece.text) for piece in pieces)


def _is_picture(text: str, drawings: Drawings, page: Box) -> bool:
    """A scan, letters drawn as outlines, or a font that does not say which letters it has."""
    if len(spans.UNMAPPED.findall(text)) > 10 + len(text) / 3:
        return True
    if not text:
        return bool(drawings.images) or drawings.paths > omissions.FEWEST_OUTLINED_LETTERS
    covered = sum(_share(image, page) for image in drawings.images)
    return len(text) <= _MOST_STAMP_CHARACTERS and covered > 0.5


def _is_figure(image: Box, text: Sequence[Span], page: Box) -> bool:
    """A picture with text over it is a background, or a scan that has been read."""
    return _share(image, page) > _SMALLEST_FIGURE and not any(map(image.holds, text))


def _share(image: Box, page: Box) -> float:
    return image.width * image.height / max(page.width * page.height, 1)


def _warnings(document: pdfium.PdfDocument, findings: _Findings) -> Iterator[str]:
    form = document.get_formtype()
    is_partly_xfa = form == pdfium_c.FORMTYPE_XFA_FOREGROUND
    if form == pdfium_c.FORMTYPE_XFA_FULL or (is_partly_xfa and not findings.has_values):
        yield _XFA
    if findings.has_struck_text:
        yield STRUCK
    if findings.has_hidden_text:
        yield HIDDEN
    if findings.pages_with_figures:
        yield f"Pictures on {ocr.named_pages(findings.pages_with_figures)} were not read."
    attached = (
        string_from(pdfium_c.FPDFAttachment_GetName, document.get_attachment(at))
        for at in range(document.count_attachments())
    )
    if names := list(dict.fromkeys([*attached, *findings.attachments])):
        yield f"Attached files were not read: {listed(names)}."
