"""HTML, and EPUB, which is HTML in a ZIP."""

import posixpath
import re
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from urllib.parse import unquote

from lxml import etree

from apps.core.text import one_line
from apps.formats import containers, decoding
from apps.formats.documents import plain, xml_tree
from apps.formats.documents.types import Extracted, Limits, Unreadable
from apps.formats.documents.web.page import Page
from apps.formats.documents.web.styles import Sheet, is_for_screen
from apps.formats.documents.writing import figures, titles, writer
from apps.formats.documents.xml_tree import Element

_MOST_SHEETS = 20
_PICTURE = re.compile(r"\.(png|jpe?g|gif|webp|svg)$", re.I)
# XHTML's <title/> would open an element that an HTML parser never closes,
# and lxml drops what follows </html>.
_MISREAD = re.compile(r"<(?:title|script|style|iframe|textarea)\b[^<>]*/>|</(?:html|body)>", re.I)


def read_html(content: bytes, limits: Limits) -> Extracted:
    text, warnings = plain.decoded(content, decoding.declared_in(content))
    page = blocks_of(text)
    return replace(page, warnings=[*warnings, *page.warnings])


def blocks_of(html: str) -> Extracted:
    out = writer.Writer()
    stated = _write_page(html, out)
    page = out.finished()
    # A page's <title> often adds the site's name to its heading.
    return (
        page if not stated or (page.title and page.title in stated) else replace(page, title=stated)
    )


def read_epub(content: bytes, limits: Limits) -> Extracted:
    out = writer.Writer()
    with containers.open_zip(content, max_unpacked_mb=limits.unpacked_mb) as book:
        container = xml_tree.parse_xml(book.read("META-INF/container.xml"))
        package_path = container.find(".//{*}rootfile").get("full-path")
        package = xml_tree.parse_xml(book.read(package_path))
        paths = list(_chapter_paths(package, posixpath.dirname(package_path)))
        if _locked_paths(book) & set(paths):
            raise Unreadable("The book is encrypted with DRM. Upload a copy without it.")
        sheet_at = cache(partial(_sheet, book))
        for path in paths:
            chapter = book.read(path)
            text, warnings = plain.decoded(chapter, decoding.declared_in(chapter))
            for warning in warnings:
                out.warn(warning)
            _write_page(text, out, partial(_linked_sheets, sheet_at, posixpath.dirname(path)))
        for entry in book.infolist():
            if _PICTURE.search(entry.filename) and "cover" not in entry.filename.lower():
                figures.image_file(out, posixpath.basename(entry.filename), entry.file_size)
    out.title = package.findtext(".//{*}title", "")
    return out.finished()


def _sheet(book: zipfile.ZipFile, path: str) -> Sheet:
    return Sheet(book.read(path).decode("utf-8-sig", "replace") if path in book.namelist() else "")


def _linked_sheets(sheet_at: Callable[[str], Sheet], folder: str, root: Element) -> list[Sheet]:
    links = root.xpath("//link[@rel='stylesheet'][@href]")[:_MOST_SHEETS]
    return [sheet_at(_path(folder, link.get("href"))) for link in links if is_for_screen(link)]


def _path(folder: str, address: str) -> str:
    return posixpath.normpath(posixpath.join(folder, unquote(address)))


def _write_page(
    html: str, out: writer.Writer, sheets_of: Callable[[Element], list[Sheet]] = lambda _: []
) -> str:
    """Returns the page's <title>."""
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True)
    root = etree.fromstring(_MISREAD.sub("", html).encode(errors="replace") or b"<p>", parser)
    if any(problem.level_name == "FATAL" for problem in parser.error_log):
        out.warn("The page is damaged or nested too deeply, so its end may be missing.")
    if root is None:
        return ""
    try:
        Page(root, out, sheets_of(root)).read(root)
    except RecursionError as error:
        raise Unreadable("The HTML in the file is nested too deeply.") from error
    out.end()
    for image in root.xpath("//img[starts-with(@src, 'data:')]"):
        figures.image_file(out, image.get("alt", ""), len(image.get("src")) * 3 // 4)
    return titles.stated(one_line(root.findtext("head/title", "")))


def _chapter_paths(package: Element, folder: str) -> Iterator[str]:
    addresses = {item.get("id"): item.get("href") for item in package.iter("{*}item")}
    for chapter in dict.fromkeys(item.get("idref") for item in package.iter("{*}itemref")):
        yield _path(folder, addresses[chapter])


def _locked_paths(book: zipfile.ZipFile) -> set[str]:
    if "META-INF/encryption.xml" not in book.namelist():
        return set()
    listing = xml_tree.parse_xml(book.read("META-INF/encryption.xml"))
    return {unquote(item.get("URI")) for item in listing.iter("{*}CipherReference")}
