import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.core.errors import Invalid
from apps.formats.decoding import declared_in, detect

PROSE = (
    "The tenant pays the rent on the first day of each month, and keeps the flat in good order.\n"
    "The landlord looks after the roof and the boiler, and gives a week of notice for a visit.\n"
)


def decode(content):
    return detect(content).text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Crème brûlée;7,50 €", "cp1252"),
        ("Tea,£3\nCoffee with milk,£4\nThe soup of the day,£6\nBread and butter,£2", "cp1252"),
        ("The tank is in the cellar. It’s “fine” – 5 m³ at 20°C, the plumber says.", "cp1252"),
        ("Søren Müller;José Peña\nThey share the flat on the second floor of the house.", "cp1252"),
        ("plain\n" * 5000 + "Zürich", "cp1252"),
        ("Größe für Müller", "mac-roman"),
        ("Imię;Miasto\nPaweł;Łódź", "cp1250"),
        ("İstanbul'da yağmur yağışı bu akşam başlayacak ve yarın öğleye kadar sürecek.", "cp1254"),
        ("Имя;Цена\nХлеб;30", "cp1251"),
        ("Привет, как дела?", "koi8-r"),
        ("Καλημέρα κόσμε", "cp1253"),
        ("名前,年齢\n山田花子,30", "shift_jis"),
        ("これはテストです。\n家賃は毎月1日に支払います。\n修理は大家が行います。", "iso2022_jp"),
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


@pytest.mark.parametrize(
    ("end", "encoding"),
    [
        ("Zürich", "utf-8"),
        ("Crème brûlée;7,50 €", "cp1252"),
        ("山田花子さんは東京に住んでいます。\n" * 9, "cp932"),
    ],
    ids=["utf-8", "cp1252", "cp932"],
)
def test_the_first_accent_may_be_far_down(end, encoding):
    text = PROSE * 3000 + end
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("start", ["BMW", "A BMW", "MZ", "OTTO", "ID3", "%PDF-1.4"])
def test_text_may_open_with_the_signature_of_a_binary_format(start):
    assert decode(f"{start} is on the list.".encode()) == f"{start} is on the list."


def test_a_stray_nul_is_dropped():
    assert decode(PROSE.encode() + b"Rent\0 is due.\0") == f"{PROSE}Rent is due."
    assert decode(f"{PROSE}Caf\0é noir".encode("cp1252")) == f"{PROSE}Café noir"


@pytest.mark.parametrize(
    ("content", "is_doubtful"),
    [
        ("Søren Müller;José Peña".encode("cp1252"), True),
        ("Zürich, Genève, ".encode() + "Orléans".encode("cp1252"), True),
        (f"{PROSE}Café".encode("cp1252"), False),
        ("é".encode(), False),
    ],
    ids=["few words", "mixed", "prose", "utf-8"],
)
def test_a_weak_guess_is_flagged(content, is_doubtful):
    assert detect(content).is_doubtful == is_doubtful


def test_a_declared_encoding_is_believed_unless_it_is_unknown_or_the_bytes_are_unicode():
    assert detect("5 €".encode("iso8859-15"), declared="ISO-8859-15").text == "5 €"
    assert detect("5 €".encode(), declared="ISO-8859-15").text == "5 €"
    assert detect(PROSE.encode(), declared="nonsense").text == PROSE


def test_binary_data_is_refused():
    with pytest.raises(Invalid, match="not text"):
        decode(bytes(range(256)) * 4)


@pytest.mark.parametrize(
    ("label", "encoding", "text"),
    [("ISO-8859-1", "cp1252", "€5"), ("Shift_JIS", "cp932", "①番"), ("euc-kr", "cp949", "똠방")],
)
def test_a_page_declares_a_narrower_encoding_than_it_uses(label, encoding, text):
    content = f'<meta charset="{label}">{text}'.encode(encoding)
    assert detect(content, declared=declared_in(content)).text.endswith(text)
