"""Tells a file's format by its content, and by its extension where the content does not say."""

import io
import re
import zipfile

from apps.formats import containers
from apps.formats.documents.signatures import binary_kind
from apps.formats.documents.types import UNSUPPORTED, Limits, Unreadable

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
    "xlsx": "sheets.read_workbook",
    "xls": "sheets.read_workbook",
    "image": "ocr.read_image",
    "ipynb": "notebook.read_notebook",
    "eml": "bundles.mime.read_eml",
    "mbox": "bundles.mime.read_mbox",
    "msg": "bundles.outlook.read_msg",
    "zip": "bundles.archive.read_zip",
}
# A smaller picture in a mail's text or on a sheet is taken for decoration.
LARGEST_LOGO_BYTES = 40_000
# A sender and a time, before a header. Not every program escapes a "From " in the text.
MBOX_SEPARATOR = re.compile(
    rb"^From \S* [^\n]{0,40}\d:\d\d[^\n]{0,40}\n(?=[!-9;-~]+:)", re.MULTILINE
)

_TEXT_TYPES = {
    **dict.fromkeys(["txt", "text", "log"], "txt"),
    **dict.fromkeys(["md", "markdown"], "md"),
    **dict.fromkeys(["json", "jsonl", "ndjson"], "json"),
    **dict.fromkeys(["html", "htm", "xhtml"], "html"),
    **dict.fromkeys(["tsv", "tab"], "tsv"),
    **dict.fromkeys(["mbox", "mbx"], "mbox"),
    "csv": "csv",
    "eml": "eml",
    "ipynb": "ipynb",
}
_PLAIN_TYPES = {"txt", "csv", "tsv", "json"}
# Markdown's parser is slow, most of all on short lines and on marks that nothing closes.
_LARGEST_PLAIN_MARKDOWN = 64 * 1024
_MOST_PLAIN_MARKS = 2000
_PACKED_TYPES = {"word/": "docx", "xl/": "xlsx", "ppt/": "pptx", "META-INF/container.xml": "epub"}
_PACKAGE_PARTS = {"[Content_Types].xml", "mimetype", "META-INF/container.xml"}
_OPEN_DOCUMENTS = {b".text": "odt", b".spreadsheet": "ods", b".presentation": "odp"}
_NEVER_TEXT = {
    "pdf",
    "docx",
    "pptx",
    "xlsx",
    "odt",
    "ods",
    "odp",
    "epub",
    "png",
    "jpg",
    "jpeg",
    "zip",
}
_PACKED_PROGRAMS = {"jar", "war", "apk", "whl", "egg", "ipa"}
_IMAGE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP|BM....\0\0\0\0", re.DOTALL
)
_HTML = re.compile(rb"(<\?xml[^>]*>\s*)?<(!doctype html|html|head|body|table)\b", re.IGNORECASE)
_HEADERS = re.compile(rb"(?:[!-9;-~]+:.*\n(?:[ \t].*\n)*)+")
_HEADER_NAME = re.compile(rb"^([!-9;-~]+):", re.MULTILINE)
_TYPED_HEADERS = {b"to", b"subject", b"date"}
_TRANSPORT_HEADERS = {b"mime-version", b"message-id", b"received", b"content-type"}
_NOTEBOOK = re.compile(rb'\{\s*"(cells|metadata|nbformat\w*)"')
_SUPPORTED = (
    "PDF, DOCX, PPTX, XLSX, XLS, ODT, ODS, ODP, RTF, EPUB, HTML, CSV, TSV, JSON, IPYNB, EML, MBOX,"
    " MSG, ZIP, Markdown or text"
)


def identify(content: bytes, extension: str, limits: Limits) -> str:
    if not content:
        raise Unreadable("The file is empty.")
    if containers.is_zip(content):
        return _packed_type(content, extension, limits)
    if containers.is_compound(content):
        return _compound_type(content, extension)
    if _is_pdf(content, extension):
        return "pdf"
    if kind := binary_kind(content):
        raise unsupported(f"binary data ({kind})")
    return "image" if is_image(content) else text_type(content, extension)


def is_image(content: bytes) -> bool:
    return bool(_IMAGE.match(content))


def is_plain(content: bytes, extension: str) -> bool:
    """Whether Python alone reads it, in time and memory that follow from its size."""
    is_packed = containers.is_zip(content) or containers.is_compound(content)
    if is_packed or _is_pdf(content, extension) or is_image(content):
        return False
    if binary_kind(content):
        return True
    kind = text_type(content, extension)
    if kind == "md" and len(content) <= _LARGEST_PLAIN_MARKDOWN:
        return sum(map(content.count, b"[]*_~`<|&!\\\n")) <= _MOST_PLAIN_MARKS
    return kind in _PLAIN_TYPES


def text_type(content: bytes, extension: str) -> str:
    start = content[:65_536].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    if start.startswith(b"{\\rtf"):
        return "rtf"
    if extension in _NEVER_TEXT:
        kind = extension.upper()
        message = f"The file is damaged, or is not the {kind} file that its name says."
        raise Unreadable(message, code=UNSUPPORTED)
    named = _TEXT_TYPES.get(extension)
    if named in (None, "txt", "eml") and (mail_type := _mail_type(start, is_named=bool(named))):
        return mail_type
    if named in (None, "txt", "json") and _is_notebook(start, content):
        return "ipynb"
    if named:
        return named
    if _HTML.match(start):
        return "html"
    # Many programs export delimited text under this extension.
    return "csv" if extension == "xls" else "txt"


def unsupported(what: str) -> Unreadable:
    message = f"The file is {what}, which is not supported. Save it as {_SUPPORTED}."
    return Unreadable(message, code=UNSUPPORTED)


def _is_pdf(content: bytes, extension: str) -> bool:
    if extension == "pdf":
        return b"%PDF-" in content[:1024]
    return content.startswith(b"%PDF-") and b"endobj" in content


def _mail_type(start: bytes, *, is_named: bool) -> str | None:
    """A text file is a mail only with headers that nobody types, and stays as written otherwise."""
    separator = MBOX_SEPARATOR.match(start)
    headers = _HEADERS.match(start, separator.end() if separator else 0)
    names = set(_HEADER_NAME.findall(headers[0].lower())) if headers else set()
    is_typed = len(names & _TYPED_HEADERS) > 1 and (bool(separator) or not is_named)
    if b"from" not in names or not (is_typed or names & _TRANSPORT_HEADERS):
        return None
    return "mbox" if separator else "eml"


def _is_notebook(start: bytes, content: bytes) -> bool:
    return bool(_NOTEBOOK.match(start)) and b'"nbformat"' in content and b'"cell_type"' in content


def _packed_type(content: bytes, extension: str, limits: Limits) -> str:
    names = zipfile.ZipFile(io.BytesIO(content)).namelist()
    if extension in _PACKED_PROGRAMS:
        raise unsupported("binary data (a program or library)")
    if any(name.endswith(".iwa") for name in names):
        raise unsupported("a Pages, Numbers or Keynote document")
    # A folder of a person's files may be called "word" too.
    is_package = not _PACKAGE_PARTS.isdisjoint(names)
    if not is_package and extension not in {*_PACKED_TYPES.values(), *_OPEN_DOCUMENTS.values()}:
        return "zip"
    with containers.open_zip(content, max_unpacked_mb=limits.unpacked_mb) as archive:
        declared = archive.read("mimetype") if "mimetype" in names else b""
    for marker, file_type in _OPEN_DOCUMENTS.items():
        if b"opendocument" + marker in declared:
            return file_type
    for prefix, file_type in _PACKED_TYPES.items():
        if any(name.startswith(prefix) for name in names):
            return file_type
    if is_package:
        raise unsupported("a package of another program")
    return "zip"


def _compound_type(content: bytes, extension: str) -> str:
    # First, since the streams of an attached file are listed too.
    if containers.has_stream(content, "__properties_version1.0"):
        return "msg"
    containers.refuse_if_encrypted(content)
    if any(
        containers.has_stream(content, name) for name in ("WordDocument", "PowerPoint Document")
    ):
        raise unsupported("in the old DOC or PPT format")
    if extension == "xls" or any(containers.has_stream(content, it) for it in ("Workbook", "Book")):
        return "xls"
    if extension == "msg":
        return "msg"
    raise unsupported("damaged, or binary data of an unknown type")
