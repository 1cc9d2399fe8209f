"""PDFs built from drawing operators, with forms, annotations and any script."""

import io

import pypdf

from apps.formats.documents.extract import extract
from tests.formats.files import LIMITS, saved

# Every glyph of this font is half as wide as it is high.
_UNICODE = [*map(chr, range(0x5D0, 0x5EB)), *"ﺍﻟﺴﻌﺮﻻﻡ"]
_FONTS = {"F": "Helvetica", "B": "Helvetica-Bold", "C": "Courier"}
IMAGE = "q {} 0 0 {} 0 0 cm BI /W 2 /H 1 /CS /G /BPC 8 /F /AHx ID 40C0> EI Q"


def read(content):
    return extract(content, "pdf", LIMITS)


def text(x, y, words, size=10, font="F", before=""):
    escaped = words.replace("(", r"\(").replace(")", r"\)")
    return f"q BT {before} /{font} {size} Tf {x} {y} Td ({escaped}) Tj ET Q\n"


def runs(x, y, *parts):
    """A part is a text, or (text, rise) in small type."""
    shown = (
        f"/F 10 Tf 0 Ts ({it}) Tj" if isinstance(it, str) else f"/F 6 Tf {it[1]} Ts ({it[0]}) Tj"
        for it in parts
    )
    return f"q BT {x} {y} Td {' '.join(shown)} ET Q\n"


def glyphs(right, y, seen):
    """`seen` is the line as it looks, from left to right."""
    codes = bytes(128 + _UNICODE.index(it) if it in _UNICODE else ord(it) for it in seen)
    return f"BT /U 10 Tf {right - 5 * len(seen)} {y} Td <{codes.hex()}> Tj ET\n"


def line(x1, y1, x2, y2):
    return f"0.5 w {x1} {y1} m {x2} {y2} l S\n"


def table(rows, xs, top=700, step=16, font="F"):
    """In Courier, a negative x is the right edge of its column."""
    return "".join(
        text(x if x > 0 else -x - 6 * len(cell), top - step * at, cell, font=font)
        for at, row in enumerate(rows)
        for x, cell in zip(xs, row, strict=True)
        if cell
    )


def widget(x, y, entries, width=120, height=16):
    return f"/Subtype/Widget/F 4/Rect[{x} {y} {x + width} {y + height}]{entries}"


def document(*pages, annotations=(), form="", page_entries=""):
    """The annotations are on the first page. `form` is further entries of the form, or None."""
    mapped = "".join(f"<{128 + at:02x}><{ord(it):04x}>" for at, it in enumerate(_UNICODE))
    fonts = "".join(
        f"/{key}<</Type/Font/Subtype/Type1/BaseFont/{it}>>" for key, it in _FONTS.items()
    )
    fonts += (
        "/U<</Type/Font/Subtype/Type1/BaseFont/Helvetica/ToUnicode 3 0 R"
        f"/Encoding<</Differences[128{'/n' * len(_UNICODE)}]>>"
        f"/FirstChar 32/LastChar 255/Widths[{'500 ' * 224}]>>"
    )
    added = [f"{4 + at} 0 R" for at in range(len(annotations))]
    fields = " ".join(it for it, source in zip(added, annotations, strict=True) if "/FT" in source)
    kids = " ".join(f"{4 + len(added) + 2 * at} 0 R" for at in range(len(pages)))
    listed = f"/AcroForm<</Fields[{fields}]{form}>>" if form or (form == "" and fields) else ""
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{listed}>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        _stream(f"begincmap {len(_UNICODE)} beginbfchar {mapped} endbfchar endcmap"),
        *(f"<</Type/Annot{source}>>" for source in annotations),
    ]
    for at, drawing in enumerate(pages):
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<<{fonts}>>>>"
            f"/Annots[{'' if at else ' '.join(added)}]{page_entries}"
            f"/Contents {len(objects) + 2} 0 R>>",
            _stream(drawing),
        ]
    # PDFium builds the table of objects that is left out here.
    body = "".join(f"{at} 0 obj\n{it}\nendobj\n" for at, it in enumerate(objects, start=1))
    trailer = f"trailer<</Root 1 0 R/Size {len(objects) + 1}>>"
    return f"%PDF-1.7\n{body}{trailer}\nstartxref\n0\n%%EOF".encode()


def edited(content, edit):
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(content))
    edit(writer)
    return saved(writer.write)


def _stream(source):
    return f"<</Length {len(source)}>>stream\n{source}\nendstream"
