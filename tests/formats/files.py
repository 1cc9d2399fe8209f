"""Small files of each format, built in memory."""

import io
import zipfile

import docx
import openpyxl
import pptx
import pypdf
import xlwt
from PIL import Image, ImageDraw, ImageFont

from apps.formats.documents.types import Limits

LIMITS = Limits(unpacked_mb=250, pages=5000, seconds=60, memory_mb=2048)


def saved(save):
    buffer = io.BytesIO()
    save(buffer)
    return buffer.getvalue()


def pdf(*pages):
    """A page is a text, or (x, y, text) lines in the order in which they are drawn."""
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    kids = " ".join(f"{3 + 2 * index} 0 R" for index in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for page in pages:
        lines = column(50, page.split("\n")) if isinstance(page, str) else page
        drawing = "\n".join(f"BT /F 10 Tf {x} {y} Td ({text}) Tj ET" for x, y, text in lines)
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources{font}"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(drawing)}>>stream\n{drawing}\nendstream",
        ]
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, source in enumerate(objects, start=1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{source}\nendobj\n"
    trailer = f"trailer<</Size {len(objects) + 1}/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF"
    return (body + table + trailer).encode()


def column(x, lines, top=700):
    return [(x, top - 12 * index, line) for index, line in enumerate(lines)]


def picture(text, file_format):
    image = Image.new("RGB", (850, 1100), "white")
    ImageDraw.Draw(image).text((80, 100), text, "black", ImageFont.load_default(36))
    return saved(lambda buffer: image.save(buffer, file_format))


def merged_pdf(*contents, **passwords):
    writer = pypdf.PdfWriter()
    for content in contents:
        writer.append(io.BytesIO(content))
    if passwords:
        writer.encrypt(**passwords)
    return saved(writer.write)


def word(*paragraphs, table=()):
    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    if table:
        fill(document.add_table(len(table), len(table[0])), table)
    return saved(document.save)


def fill(table, rows):
    for line, row in enumerate(rows):
        for position, value in enumerate(row):
            table.cell(line, position).text = value


def slides(*titles, notes=""):
    deck = pptx.Presentation()
    for title in titles:
        slide = deck.slides.add_slide(deck.slide_layouts[0])
        slide.shapes.title.text = title
        slide.notes_slide.notes_text_frame.text = notes
    return saved(deck.save)


def xlsx(rows, formats=None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for address, number_format in (formats or {}).items():
        book.active[address].number_format = number_format
    return saved(book.save)


def xls(rows, formats=None):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Sheet")
    for line, row in enumerate(rows):
        for position, value in enumerate(row):
            number_format = (formats or {}).get(f"{'ABCDEFGH'[position]}{line + 1}", "General")
            sheet.write(line, position, value, xlwt.easyxf(num_format_str=number_format))
    return saved(book.save)


def zipped(parts):
    def save(buffer):
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in parts.items():
                archive.writestr(name, content)

    return saved(save)


def odt(body, manifest="<manifest/>", prolog=""):
    content = (
        f'{prolog}<doc xmlns="urn:o" xmlns:text="urn:t"><body><text>{body}</text></body></doc>'
    )
    mimetype = "application/vnd.oasis.opendocument.text"
    return zipped({"mimetype": mimetype, "content.xml": content, "META-INF/manifest.xml": manifest})


def epub(*chapters):
    """The files are packed in reverse, so only the spine gives their order."""
    numbers = range(len(chapters))
    items = "".join(f'<item id="c{n}" href="part%20{n}.xhtml"/>' for n in numbers)
    spine = "".join(f'<itemref idref="c{n}"/>' for n in numbers)
    page = "<html><head><title/></head><body><p>{}</p></body></html>"
    return zipped(
        {
            "META-INF/container.xml": '<container><rootfile full-path="b/b.opf"/></container>',
            "b/b.opf": f"<package><manifest>{items}</manifest><spine>{spine}</spine></package>",
            **{f"b/part {n}.xhtml": page.format(chapters[n]) for n in reversed(numbers)},
        }
    )


def compound(stream):
    """The start of a Microsoft compound file that lists one stream."""
    entry = stream.encode("utf-16-le").ljust(64, b"\0") + bytes([2 * len(stream) + 2, 0])
    return b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1".ljust(512, b"\0") + entry.ljust(512, b"\0")
