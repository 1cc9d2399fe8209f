from apps.core.decoding import decode
from apps.core.tables import Row, read_delimited


def test_bytes_still_decode_to_a_string():
    assert decode("Crème\r\n".encode("utf-16")) == "Crème\n"


def test_bytes_still_read_as_rows():
    rows = read_delimited(b"A;B\n1,5;2", expected={"a", "b"})
    assert rows == [Row(1, ("A", "B")), Row(2, ("1,5", "2"))]
