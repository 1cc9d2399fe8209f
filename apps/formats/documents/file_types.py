"""Tells a file's format by its content, and by its extension where the content does not say."""

import re

from apps.formats import containers
from apps.formats.documents.types import Limits, Unreadable

READERS = {
    "txt": "plain.read_text",
    "md": "markdown.read_markdown",
    "csv": "plain.read_table",
    "tsv": "plain.read_table",
    "json": "plain.read_json",
    "rtf": "rtf.read_rtf",
    "html": "web.read_html",
    "epub": "web.read_epub",
    "pdf": "pdf.read_pdf",
    "docx": "office.read_docx",
    "pptx": "office.read_pptx",
    "odt": "office.read_open_document",
    "ods": "office.read_open_document",
    "odp": "office.read_open_document",
    "xlsx": "tabular.read_workbook",
    "xls": "tabular.read_workbook",
    "image": "ocr.read_image",
}

_TEXT_TYPES = {
    **dict.fromkeys(["txt", "text", "log"], "txt"),
    **dict.fromkeys(["md", "markdown"], "md"),
    **dict.fromkeys(["json", "jsonl", "ndjson"], "json"),
    **dict.fromkeys(["html", "htm", "xhtml"], "html"),
    **dict.fromkeys(["tsv", "tab"], "tsv"),
    "csv": "csv",
}
_PACKED_TYPES = {"word/": "docx", "xl/": "xlsx", "ppt/": "pptx", "META-INF/container.xml": "epub"}
_OPEN_DOCUMENTS = {b".text": "odt", b".spreadsheet": "ods", b".presentation": "odp"}
_NEVER_TEXT = {"pdf", "docx", "pptx", "xlsx", "odt", "ods", "odp", "epub", "png", "jpg", "jpeg"}
_IMAGE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP|BM....\0\0\0\0", re.DOTALL
)
_HTML = re.compile(rb"(<\?xml[^>]*>\s*)?<(!doctype html|html|head|body|table)\b", re.IGNORECASE)
_SUPPORTED = "PDF, DOCX, PPTX, XLSX, XLS, ODT, RTF, EPUB, HTML, CSV, TSV, JSON, Markdown or text"


def identify(content: bytes, extension: str, limits: Limits) -> str:
    if not content:
        raise Unreadable("The file is empty.")
    if containers.is_zip(content):
        return _packed_type(content, limits)
    if containers.is_compound(content):
        return _compound_type(content)
    if _is_pdf(content, extension):
        return "pdf"
    return "image" if _IMAGE.match(content) else text_type(content, extension)


def is_plain(content: bytes, extension: str) -> bool:
    """Whether Python alone reads it, in time and memory that follow from its size."""
    is_packed = containers.is_zip(content) or containers.is_compound(content)
    if is_packed or _is_pdf(content, extension) or _IMAGE.match(content):
        return False
    return READERS[text_type(content, extension)].startswith(("plain.", "markdown."))


def text_type(content: bytes, extension: str) -> str:
    start = content[:1024].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    if start.startswith(b"{\\rtf"):
        return "rtf"
    if extension in _NEVER_TEXT:
        kind = extension.upper()
        raise Unreadable(f"The file is damaged, or is not the {kind} file that its name says.")
    if extension in _TEXT_TYPES:
        return _TEXT_TYPES[extension]
    if _HTML.match(start):
        return "html"
    # Many programs export delimited text under this extension.
    return "csv" if extension == "xls" else "txt"


def unsupported(what: str) -> Unreadable:
    return Unreadable(f"The file is {what}, which is not supported. Save it as {_SUPPORTED}.")


def _is_pdf(content: bytes, extension: str) -> bool:
    if extension == "pdf":
        return b"%PDF-" in content[:1024]
    return content.startswith(b"%PDF-") and b"endobj" in content


def _packed_type(content: bytes, limits: Limits) -> str:
    with containers.open_zip(content, max_unpacked_mb=limits.unpacked_mb) as archive:
        names = archive.namelist()
        declared = archive.read("mimetype") if "mimetype" in names else b""
    for marker, file_type in _OPEN_DOCUMENTS.items():
        if b"opendocument" + marker in declared:
            return file_type
    for prefix, file_type in _PACKED_TYPES.items():
        if any(name.startswith(prefix) for name in names):
            return file_type
    raise Unreadable("The file is a ZIP archive, which is not supported. Unpack it first.")


def _compound_type(content: bytes) -> str:
    containers.refuse_if_encrypted(content)
    if any(
        containers.has_stream(content, name) for name in ("WordDocument", "PowerPoint Document")
    ):
        raise unsupported("in the old DOC or PPT format")
    return "xls"
