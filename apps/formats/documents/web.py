"""HTML, and EPUB, which is HTML in a ZIP."""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from urllib.parse import unquote

from lxml import etree

from apps.formats import containers
from apps.formats.documents import markup, plain
from apps.formats.documents.types import Block, Extracted, Limits, Unreadable

_HTML = markup.Dialect(
    paragraphs={
        *("address", "article", "aside", "blockquote", "caption", "dd", "details", "div", "dl"),
        *("dt", "figcaption", "footer", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr"),
        *("legend", "main", "ol", "p", "section", "summary", "title", "ul"),
    },
    skipped={"script", "style", "template", "noscript", "nav", "svg", "iframe", "rt", "xml"},
    table="table",
    row="tr",
    cells={"td", "th"},
    characters={"br": "\n", "li": "\n", "option": "\n", "button": " ", "label": " "},
    width="@colspan",
)
_DECLARED_ENCODING = re.compile(rb"<(?:meta|\?xml)[^>]*?(?:charset|encoding)=[\"']?([\w-]+)", re.I)
# As in browsers, these labels mean the wider Windows encodings that pages really use.
_MEANT = {
    **dict.fromkeys(["iso-8859-1", "us-ascii"], "cp1252"),
    **{"shift_jis": "cp932", "gb2312": "gb18030", "euc-kr": "cp949"},
}
# XHTML's <title/> would open an element that an HTML parser never closes.
_SELF_CLOSED = re.compile(r"<(?:title|script|style|iframe|textarea)\b[^<>]*/>", re.I)


def read_html(content: bytes, limits: Limits) -> Extracted:
    text, warnings = plain.decoded(content, declared_encoding(content))
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True)
    root = etree.fromstring(_SELF_CLOSED.sub("", text).encode() or b"<p>", parser)
    if any(problem.level_name == "FATAL" for problem in parser.error_log):
        warnings.append("The page is damaged or nested too deeply, so its end may be missing.")
    return Extracted([] if root is None else [Block(markup.text_of(root, _HTML))], warnings)


def read_epub(content: bytes, limits: Limits) -> Extracted:
    with containers.open_zip(content, max_unpacked_mb=limits.unpacked_mb) as book:
        paths = list(_chapter_paths(book))
        if _locked_paths(book) & set(paths):
            raise Unreadable("The book is encrypted with DRM. Upload a copy without it.")
        chapters = [read_html(book.read(path), limits) for path in paths]
    warnings = {warning for chapter in chapters for warning in chapter.warnings}
    return Extracted([part for chapter in chapters for part in chapter.blocks], sorted(warnings))


def declared_encoding(content: bytes) -> str | None:
    found = _DECLARED_ENCODING.search(content[:4096])
    label = found[1].decode().lower() if found else ""
    return None if label.startswith("utf") else _MEANT.get(label, label)


def _chapter_paths(book: zipfile.ZipFile) -> Iterator[str]:
    container = markup.parse_xml(book.read("META-INF/container.xml"))
    package_path = container.find(".//{*}rootfile").get("full-path")
    package = markup.parse_xml(book.read(package_path))
    addresses = {item.get("id"): item.get("href") for item in package.iter("{*}item")}
    for chapter in dict.fromkeys(item.get("idref") for item in package.iter("{*}itemref")):
        path = posixpath.join(posixpath.dirname(package_path), unquote(addresses[chapter]))
        yield posixpath.normpath(path)


def _locked_paths(book: zipfile.ZipFile) -> set[str]:
    if "META-INF/encryption.xml" not in book.namelist():
        return set()
    listing = markup.parse_xml(book.read("META-INF/encryption.xml"))
    return {unquote(item.get("URI")) for item in listing.iter("{*}CipherReference")}
