import gzip
import importlib.util
import io
import marshal
import sqlite3
import struct
import tarfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.core.errors import AppError
from apps.formats.documents.extract import extract
from apps.formats.documents.sandbox import extract_bounded
from apps.formats.documents.signatures import binary_kind
from apps.formats.documents.types import UNSUPPORTED
from tests.formats import files

PROSE = b"The tenant pays the rent on the first day of each month.\n" * 2000


def tar(buffer):
    entry = tarfile.TarInfo("lease.txt")
    entry.size = len(PROSE)
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        archive.addfile(entry, io.BytesIO(PROSE))


def database():
    connection = sqlite3.connect(":memory:")
    connection.execute("CREATE TABLE notes AS SELECT ?", [PROSE.decode()])
    content = connection.serialize()
    connection.close()
    return content


@pytest.mark.parametrize("extension", ["", "txt", "md", "csv", "json", "html"])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (struct.pack("<7I", 0x950412DE, 0, 1, 28, 36, 0, 0) + PROSE, "gettext"),
        (importlib.util.MAGIC_NUMBER + bytes(12) + marshal.dumps(PROSE), "Python"),
        (database(), "SQLite"),
        (files.saved(tar), "tar archive"),
        (gzip.compress(PROSE, 0), "gzip"),
        (b"\0\1\0\0\0\x10" + PROSE, "font"),
        (b"\x7fELF\2\1\1" + PROSE, "program"),
        (b"INDX" + struct.pack("<6I", *range(6)) + PROSE, "binary data of an unknown type"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_binary_file_is_refused_however_readable_its_strings(content, cause, extension):
    with pytest.raises(AppError, match=cause):
        extract(content, extension, files.LIMITS)


@given(
    st.sampled_from(["", "MZ", "OTTO", "ID3", "BZh9", "SQLite format 3", "Rar!", "wOFF", "A\r\n"]),
    st.text(st.characters(exclude_categories=["Cc", "Cs"]), max_size=80),
    st.sampled_from(["utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]),
)
def test_text_has_no_binary_signature(start, rest, encoding):
    assert binary_kind(f"{start}{rest}".encode(encoding)) is None


def test_text_with_stray_nuls_is_read():
    content = PROSE.replace(b"\n", b"\0\n", 12)
    assert extract(content, "log", files.LIMITS).text == PROSE.decode()


def test_the_code_of_a_refusal_crosses_from_the_child_process():
    with pytest.raises(AppError) as refusal:
        extract_bounded(b"INDX" + struct.pack("<6I", *range(6)) + PROSE, "html", files.LIMITS)
    assert refusal.value.code == UNSUPPORTED
