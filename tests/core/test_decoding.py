import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.core.decoding import decode, detect
from apps.core.errors import Invalid


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Crème brûlée;7,50 €", "cp1252"),
        ("Tea,£3", "cp1252"),
        ("It’s “fine” – 5 m³ at 20°C", "cp1252"),
        ("Søren Müller;José Peña", "cp1252"),
        ("plain\n" * 5000 + "Zürich", "cp1252"),
        ("Größe für Müller", "mac-roman"),
        ("Größe für Müller", "cp850"),
        ("Imię;Miasto\nPaweł;Łódź", "cp1250"),
        ("İstanbul'da yağmur yağışı", "cp1254"),
        ("Имя;Цена\nХлеб;30", "cp1251"),
        ("Привет, как дела?", "koi8-r"),
        ("Καλημέρα κόσμε", "cp1253"),
        ("名前,年齢\n山田花子,30", "shift_jis"),
        ("これはテストです。", "iso2022_jp"),
        ("护照怎么申请？", "gbk"),
        ("護照怎麼申請？我們這裡", "big5"),
        ("이름,나이\n홍길동,30", "euc-kr"),
    ],
    ids=lambda value: value[-12:],
)
@pytest.mark.parametrize("wide", [None, "utf-16-le", "utf-16-be"])
def test_text_is_read_intact_without_a_mark(text, encoding, wide):
    assert decode(f"{text}\n".encode(wide or encoding)) == f"{text}\n"


@given(
    st.text(st.characters(exclude_categories=["Cc", "Cs", "Cf"])),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_unicode_survives_any_mark_and_line_end(line, encoding, end):
    assert decode(f"{line}{end}{line}".encode(encoding)) == f"{line}\n{line}"


@given(st.binary())
def test_any_bytes_give_storable_text_or_a_refusal(content):
    try:
        text = decode(content)
    except Invalid:
        return
    assert b"\0" not in text.encode()


def test_a_stray_nul_is_dropped():
    assert decode(b"Rent\0 is due.\0") == "Rent is due."
    assert decode("Caf\0é noir".encode("cp1252")) == "Café noir"


def test_mixed_encodings_are_repaired_and_flagged():
    found = detect("Zürich, Genève, ".encode() + "Orléans".encode("cp1252"))
    assert (found.text, found.is_doubtful) == ("Zürich, Genève, Orléans", True)


def test_binary_data_is_refused():
    with pytest.raises(Invalid, match="not text"):
        decode(bytes(range(256)) * 4)
