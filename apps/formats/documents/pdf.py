import re
import time
import unicodedata
from collections.abc import Iterator
from dataclasses import replace

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from apps.formats import containers
from apps.formats.documents import layout, ocr
from apps.formats.documents.layout import LINE_END_HYPHEN, Line
from apps.formats.documents.types import Extracted, Limits, check_page_count

_WORD = re.compile(rf"[^\s{LINE_END_HYPHEN}]+{LINE_END_HYPHEN}?")
_FINAL_HYPHEN = re.compile(r"(?<=\w)[-\xad\u2010]$")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_UNMAPPED = re.compile("[\x00-\x08\x0e-\x1f\ufffd\ue000-\uf8ff]")
# A scan may carry a stamp or a page number as real text.
_MOST_STAMP_CHARACTERS = 80
_FEWEST_OUTLINED_LETTERS = 200


def read_pdf(content: bytes, limits: Limits) -> Extracted:
    deadline = ocr.deadline_for(limits)
    document = _open(content)
    check_page_count(len(document), limits)
    texts, unread = [], []
    for number, page in enumerate(document, start=1):
        text = layout.page_text(list(_lines(page.get_textpage())))
        if _is_picture(page, text):
            if ocr.is_installed() and time.monotonic() < deadline:
                scale = ocr.LONGEST_SIDE / max(page.get_size())
                text = ocr.recognise(page.render(scale=scale).to_pil())
            else:
                unread.append(number)
        texts.append(text)
        page.close()
    texts = [_tidied(text) for text in layout.mend_hyphens(texts)]
    return ocr.with_unread_pages(texts, unread)


def _open(content: bytes) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(content)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium_c.FPDF_ERR_PASSWORD, pdfium_c.FPDF_ERR_SECURITY):
            raise containers.needs_password() from error
        raise


def _lines(page: pdfium.PdfTextPage) -> Iterator[Line]:
    line = None
    for word in _words(page):
        if line and word.is_level_with(line) and abs(word.left - line.right) < 0.9 * line.height:
            line = line.joined(word)
            continue
        if line:
            yield _with_hyphen_marked(line)
        line = word
    if line:
        yield _with_hyphen_marked(line)


def _words(page: pdfium.PdfTextPage) -> Iterator[Line]:
    text = page.get_text_range(errors="replace")
    offset = 0
    for word in _WORD.finditer(text):
        # PDFium counts in UTF-16 units, of which some characters take two.
        start = word.start() + offset
        offset += len(word[0].encode("utf-16-le")) // 2 - len(word[0])
        left, bottom, _, top = _box(page, start)
        right = _box(page, word.end() + offset - 1)[2]
        yield Line(word[0], left, right, -top, top - bottom)


def _box(page: pdfium.PdfTextPage, text_index: int) -> tuple[float, float, float, float]:
    index = pdfium_c.FPDFText_GetCharIndexFromTextIndex(page, text_index)
    box = pdfium_c.FS_RECTF()
    pdfium_c.FPDFText_GetLooseCharBox(page, index, box)
    return box.left, box.bottom, box.right, box.top


def _with_hyphen_marked(line: Line) -> Line:
    return replace(line, text=_FINAL_HYPHEN.sub(LINE_END_HYPHEN, line.text))


def _is_picture(page: pdfium.PdfPage, text: str) -> bool:
    """A scan, letters drawn as outlines, or a font that does not say which letters it has."""
    if len(_UNMAPPED.findall(text)) > 10 + len(text) / 3:
        return True
    if len(text) > _MOST_STAMP_CHARACTERS:
        return False
    objects = list(page.get_objects())
    images = [it.get_bounds() for it in objects if it.type == pdfium_c.FPDF_PAGEOBJ_IMAGE]
    if not text:
        return bool(images) or len(objects) > _FEWEST_OUTLINED_LETTERS
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in images)
    return bool(covered > page.get_width() * page.get_height() / 2)


def _tidied(text: str) -> str:
    text = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return unicodedata.normalize("NFC", _UNMAPPED.sub("", text).replace("\xad", ""))
