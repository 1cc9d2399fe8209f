import re

from striprtf.striprtf import rtf_to_text

from apps.formats.documents import plain, tabular
from apps.formats.documents.types import Block, Extracted, Limits

# The library ends each cell with a bar, and each row with a line end.
_TABLE = re.compile(r"((?:^.*\|[ \t]*(?:\n|\Z))+)", re.MULTILINE)


def read_rtf(content: bytes, limits: Limits) -> Extracted:
    source = content.decode("ascii") if content.isascii() else plain.decoded(content)[0]
    # Characters past the first plane are written as two surrogates.
    text = rtf_to_text(source, errors="replace").encode("utf-16", "surrogatepass")
    parts = _TABLE.split(text.decode("utf-16", "replace"))
    blocks = (
        tabular.render_cells([row.split("|") for row in part.splitlines()])
        if index % 2
        else "\n\n".join(filter(None, map(str.strip, part.splitlines())))
        for index, part in enumerate(parts)
    )
    return Extracted([Block("\n\n".join(filter(None, blocks)))])
