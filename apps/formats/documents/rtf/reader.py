import re

from apps.formats.documents import plain
from apps.formats.documents.rtf import groups
from apps.formats.documents.rtf.document import Document
from apps.formats.documents.types import Extracted, Limits
from apps.formats.documents.writing.writer import Writer

_BINARY_DATA = re.compile(rb"\\bin\d")


def read_rtf(content: bytes, limits: Limits) -> Extracted:
    # RTF should be ASCII, but some programs write other characters as they are.
    is_regular = content.isascii() or _BINARY_DATA.search(content)
    source = content.decode("latin-1") if is_regular else plain.decoded(content)[0]
    out = Writer()
    Document(groups.parse(source), out).read()
    return out.finished()
