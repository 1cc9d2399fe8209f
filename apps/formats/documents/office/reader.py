"""Opens the package, and hands its parts to the walker for their format."""

from dataclasses import replace

from apps.formats import containers
from apps.formats.documents import xml_tree
from apps.formats.documents.office.ooxml import package, slides, word
from apps.formats.documents.office.opendocument.body import Body
from apps.formats.documents.office.opendocument.styles import Styles
from apps.formats.documents.types import Extracted, Limits, check_page_count
from apps.formats.documents.writing.writer import Writer

_MARGINS = [f"{{*}}{it}{side}" for it in ("header", "footer") for side in ("", "-left", "-first")]


def read_docx(content: bytes, limits: Limits) -> Extracted:
    out = Writer()
    with containers.open_zip(content, max_unpacked_mb=limits.unpacked_mb) as archive:
        word.Document(package.main_part(archive), out).read()
    return out.finished()


def read_pptx(content: bytes, limits: Limits) -> Extracted:
    out = Writer()
    with containers.open_zip(content, max_unpacked_mb=limits.unpacked_mb) as archive:
        slides.read(package.main_part(archive), limits, out)
    return out.finished()


def read_open_document(content: bytes, limits: Limits) -> Extracted:
    out = Writer()
    with containers.open_zip(content, max_unpacked_mb=limits.unpacked_mb) as archive:
        names, manifest = archive.namelist(), "META-INF/manifest.xml"
        if manifest in names and b"encryption-data" in archive.read(manifest):
            raise containers.needs_password()
        root = xml_tree.parse_xml(archive.read("content.xml"))
        has_styles = "styles.xml" in names
        shared = (
            xml_tree.parse_xml(archive.read("styles.xml")) if has_styles else xml_tree.nothing()
        )
        body = Body(archive, root, Styles(*shared.iterfind("{*}styles"), root), out)
        if sheets := root.findall("{*}body/{*}spreadsheet/{*}table"):
            for sheet in sheets:
                body.sheet(sheet)
            return replace(out.finished(), title="")
        if pages := root.findall("{*}body/{*}presentation/{*}page"):
            check_page_count(len(pages), limits)
            for number, page in enumerate(pages, start=1):
                body.slide(page, number)
        else:
            body.contents(root.find("{*}body"), {})
            _write_margins(Body(archive, shared, Styles(shared), out), shared, out)
    return out.finished()


def _write_margins(body: Body, shared: xml_tree.Element, out: Writer) -> None:
    with out.margins():
        for margin in shared.iter(*_MARGINS):
            if xml_tree.attribute(margin, "display") != "false":
                body.contents(margin, {})
