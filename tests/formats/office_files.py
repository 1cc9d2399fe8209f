"""Word and OpenDocument files, from the XML that a test is about."""

import io
import zipfile

from tests.formats.files import zipped

_OOXML = "http://schemas.openxmlformats.org"
_LINKS = f"{_OOXML}/officeDocument/2006/relationships"
_WORD_NAMES = (
    f'xmlns:w="{_OOXML}/wordprocessingml/2006/main" xmlns:r="{_LINKS}"'
    f' xmlns:m="{_OOXML}/officeDocument/2006/math" xmlns:mc="{_OOXML}/markup-compatibility/2006"'
    f' xmlns:wp="{_OOXML}/drawingml/2006/wordprocessingDrawing"'
    f' xmlns:a="{_OOXML}/drawingml/2006/main" xmlns:o="urn:schemas-microsoft-com:office:office"'
    ' xmlns:w14="http://schemas.microsoft.com/office/word/2010/wordml"'
)
_ODF_NAMES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "text", "style", "table", "draw", "presentation", "form", "fo", "svg")
)


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(content, properties=""):
    runs = content if content.startswith("<") else run(content)
    return f"<w:p><w:pPr>{properties}</w:pPr>{runs}</w:p>"


def docx(body, **parts):
    """`parts` are the contents of styles, numbering, footnotes and the like."""
    kind = "application/vnd.openxmlformats-officedocument.wordprocessingml"
    types = "".join(
        f'<Override PartName="/word/{name}.xml" ContentType="{kind}.{content_type}+xml"/>'
        for name, content_type in [("document", "document.main"), *zip(parts, parts, strict=True)]
    )
    contents = {"document": f"<w:body>{body}</w:body>", **parts}
    return zipped(
        {
            "[Content_Types].xml": f'<Types xmlns="{_OOXML}/package/2006/content-types">{types}'
            '<Default Extension="rels"'
            ' ContentType="application/vnd.openxmlformats-package.relationships+xml"/></Types>',
            "_rels/.rels": _links({"officeDocument": "word/document.xml"}),
            "word/_rels/document.xml.rels": _links({name: f"{name}.xml" for name in parts}),
            **{
                f"word/{name}.xml": f"<w:{name} {_WORD_NAMES}>{xml}</w:{name}>"
                for name, xml in contents.items()
            },
        }
    )


def _links(targets):
    links = "".join(
        f'<Relationship Id="{kind}" Type="{_LINKS}/{kind}" Target="{target}"/>'
        for kind, target in targets.items()
    )
    return f'<Relationships xmlns="{_OOXML}/package/2006/relationships">{links}</Relationships>'


def rewritten(content, *replacements):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    for old, new in replacements:
        parts = {name: part.replace(old.encode(), new.encode()) for name, part in parts.items()}
    return zipped(parts)


def strict(content):
    names = ("wordprocessingml", "presentationml", "drawingml", "officeDocument")
    return rewritten(
        content, *((f"{_OOXML}/{it}/2006/", f"http://purl.oclc.org/ooxml/{it}/") for it in names)
    )


def open_document(body, styles="", kind="text", parts=None):
    content = (
        f'<office:document-content {_ODF_NAMES} xmlns:dc="http://purl.org/dc/elements/1.1/"'
        ' xmlns:xlink="http://www.w3.org/1999/xlink">'
        f"<office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document-content>"
    )
    mimetype = f"application/vnd.oasis.opendocument.{kind}"
    return zipped({"mimetype": mimetype, "content.xml": content, **(parts or {})})
