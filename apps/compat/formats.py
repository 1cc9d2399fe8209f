"""Released shortcuts from bytes. They lose the doubt about an encoding, which `detect` gives."""

from collections.abc import Collection

from apps.formats.decoding import detect
from apps.formats.tables import Row, parse_delimited


def decode(content: bytes) -> str:
    return detect(content).text


def read_delimited(content: bytes, *, expected: Collection[str] = ()) -> list[Row]:
    return parse_delimited(decode(content), expected=expected)
