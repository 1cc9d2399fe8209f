"""A long file is read piece by piece, and must come out as it would if it were read whole."""

import io
import json
import tracemalloc
from collections import deque
from dataclasses import replace
from tempfile import TemporaryFile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.core.errors import AppError
from apps.formats import decoding
from apps.formats.documents import pieces, sandbox, streaming, tabular
from apps.formats.documents.extract import extract
from apps.formats.documents.types import Block, Kind
from tests.formats.files import LIMITS, pdf

ROWS = "".join(f'Müller {n};"Straße {n}\nKöln";{n},50\n' for n in range(1200))
TABLES = f"Bestellungen\n\nName;Ort;Betrag\n{ROWS}\nLand;Zahl;Preis\nÖsterreich;4;5\nSchweiz;6;7"
SECTIONS = "".join(f"## Größe {n}\n\n{'Die Tür ist grün. ' * (n % 9 + 1)}\n\n" for n in range(300))
RECORDS = "".join(json.dumps({"id": n, "to": {"name": f"Zoë\0 {n}"}}) + "\n" for n in range(400))


@pytest.fixture
def every_file_is_long(monkeypatch):
    monkeypatch.setattr(streaming, "_WHOLE_BYTES", 2000)
    monkeypatch.setattr(streaming, "_CHARACTERS_AT_ONCE", 900)
    monkeypatch.setattr(decoding, "_BYTES_AT_ONCE", 301)
    monkeypatch.setattr(decoding, "_SAMPLE_BYTES", 5000)


def streamed(content, extension, limits=LIMITS):
    found = streaming.stream(io.BytesIO(content), extension, limits)
    return replace(found.facts, blocks=pieces.rejoined(found.blocks))


def assert_reads_as_if_whole(content, extension):
    def told(found):
        headings = [block for block in found.blocks if block.kind == Kind.HEADING]
        return found.text.strip(), headings, found.warnings, found.file_type

    assert told(streamed(content, extension)) == told(extract(content, extension, LIMITS))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize(("text", "extension"), [(TABLES, "csv"), (SECTIONS, "txt")], ids=len)
def test_encodings_and_line_ends(every_file_is_long, text, extension, encoding):
    assert_reads_as_if_whole(text.replace("\n", "\r\n").encode(encoding), extension)


AWKWARD = {
    "lines.log": "".join(f"Line {n} of the log\n" for n in range(500)),
    "one line.txt": "word " * 3000,
    "chinese.txt": "护照怎么申请？" * 9000,
    "late accent.txt": "Plain words.\n" * 3000 + "Café crème.",
    "open quote.csv": "a,b\n" + "1,2\n" * 900 + '3,"4\n5,6\n',
    "declared.csv": "sep=|\nname|size\n" + "bolt, long|4\n" * 900,
    "records.jsonl": RECORDS,
    "damaged.jsonl": RECORDS + "{oops",
    "indented.json": json.dumps([{"id": n} for n in range(400)], indent=2),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_files(every_file_is_long, name):
    assert_reads_as_if_whole(AWKWARD[name].encode(), name.rpartition(".")[2])


def test_a_bad_byte_beyond_the_sample_gets_a_warning(every_file_is_long):
    [warning] = streamed(SECTIONS.encode() + b"caf\xe9 au lait", "txt").warnings
    assert "encoding is uncertain" in warning


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b" \n" * 3000, "holds no text"), (bytes(range(256)) * 30, "binary data")],
    ids=["blank", "binary"],
)
def test_what_is_no_text_is_refused(every_file_is_long, content, cause):
    with pytest.raises(AppError, match=cause):
        streamed(content, "txt")


def test_a_table_whose_headers_swell_its_text_past_the_limit_is_refused():
    content = f"{'a' * 99},{'b' * 99}\n".encode() + b"1,2\n" * 6000
    with pytest.raises(AppError, match="text is over the limit of 1 MB"):
        streamed(content, "csv", replace(LIMITS, unpacked_mb=1))


@pytest.mark.parametrize("extension", ["txt", "csv"])
def test_memory_does_not_follow_the_length(every_file_is_long, extension, monkeypatch):
    def peak(rows):
        file = io.BytesIO(b"part,price\n" + f"{'bolt ' * 40},4.50\n".encode() * rows)
        tracemalloc.start()
        deque(streaming.stream(file, extension, LIMITS).blocks, maxlen=0)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    monkeypatch.setattr(tabular, "_ROWS_TO_JUDGE_BY", 20)
    peak(20)
    assert peak(1600) < 1.5 * peak(200)


@given(st.lists(st.sampled_from(["\n", "\n\n", "End. ", "x" * 5000, "word " * 900]), max_size=12))
def test_pieces_are_short_and_join_again(parts):
    blocks = [Block("".join(parts), Kind.CODE, page=3), Block("Next")]
    cut = list(pieces.in_pieces(blocks))
    assert max(len(piece.text) for piece in cut) <= pieces.PIECE_CHARACTERS
    assert pieces.rejoined(cut) == blocks


def test_a_caller_with_little_patience_is_not_told_that_the_file_is_bad():
    with TemporaryFile() as file:
        file.write(pdf("One"))
        reading = sandbox.stream_bounded(file, "pdf", LIMITS, patience=0.001)
        with pytest.raises(sandbox.TakesLonger), reading:
            pass
