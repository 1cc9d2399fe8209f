import base64
from email.message import EmailMessage

import compressed_rtf
import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.core.errors import AppError
from apps.formats.documents import file_types
from apps.formats.documents.extract import extract
from apps.formats.documents.sandbox import extract_bounded
from apps.formats.documents.types import Kind
from tests.formats import files, outlook
from tests.formats.files import LIMITS

FACT = "The door code is 7316."
LOGO = files.picture("Logo", "PNG")
SUBJECT, BODY, RTF, HTML, DATA, FILE_NAME = 0x37, 0x1000, 0x1009, 0x1013, 0x3701, 0x3707


def letter(body=FACT, subject="Your booking", attached=None, **options):
    message = EmailMessage()
    message["From"], message["To"] = "Zoë <desk@example.org>", "guest@example.org"
    message["Subject"], message["Date"] = subject, "Mon, 04 Jan 2027 10:00:00 +0000"
    message.set_content(body, **options)
    for name, content in (attached or {}).items():
        message.add_attachment(content, "application", "octet-stream", filename=name)
    return message


def read(message, extension="eml"):
    return extract(bytes(message), extension, LIMITS)


def headings(found):
    return [block.written for block in found.blocks if block.kind == Kind.HEADING]


@pytest.mark.parametrize("extension", ["eml", "txt", "msg", ""])
def test_a_mail_gives_its_subject_people_date_and_text(extension):
    found = read(letter(cte="base64"), extension)
    assert found.text == (
        "# Your booking\n\nFrom: Zoë <desk@example.org>\nTo: guest@example.org\n"
        f"Date: Mon, 04 Jan 2027 10:00:00 +0000\n\n{FACT}"
    )
    assert (found.title, found.file_type, found.warnings) == ("Your booking", "eml", [])


def test_a_mail_is_read_in_the_child_process():
    content = bytes(letter())
    assert not file_types.is_plain(content, "txt")
    assert extract_bounded(content, "eml", LIMITS) == read(content)


def test_a_typed_memo_stays_as_written():
    memo = "From: Ann\nTo: Bo\nSubject: Keys\nRoom: 4\n\nThey are in the drawer."
    assert read(memo.encode(), "txt").text == memo


@pytest.mark.parametrize("cte", ["base64", "quoted-printable", "8bit"])
@pytest.mark.parametrize(
    ("text", "charset"),
    [
        ("Crème brûlée à 7 €", "utf-8"),
        ("Crème brûlée à 7 €", "iso-8859-15"),
        ("Paweł, Łódź", "iso-8859-2"),
        ("Привет, как дела?", "koi8-r"),
        ("家賃は毎月支払います。", "iso-2022-jp"),
        ("家賃は毎月支払います。", "shift_jis"),
        ("护照怎么申请？", "gb2312"),
    ],
)
def test_any_character_set_and_transfer_encoding(text, charset, cte):
    found = read(letter(text, text, charset=charset, cte=cte))
    assert (found.title, found.blocks[-1].text, found.warnings) == (text, text, [])


@pytest.mark.parametrize("label", ["iso-8859-1", "us-ascii", "utf-8", "unknown-8bit"])
def test_a_wrong_label_and_raw_headers_are_survived(label):
    text = "The café at the station is “closed” on Sundays, and the fee is 5 €."
    source = f"From: a@b, <<\nSubject: {text}\nContent-Type: text/plain; charset={label}\n\n{text}"
    found = read(source.encode("cp1252"))
    assert (found.title, found.blocks[-1].text) == (text, text)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_mail_that_an_editor_saved_reads_the_same(encoding):
    source = bytes(letter()).decode().replace("\n", "\r\n")
    assert read(source.encode(encoding)) == read(letter())


def test_flowed_lines_are_joined():
    body = "The code is 73 \n16.\n-- \nAnn"
    message = letter(body, params={"format": "flowed", "delsp": "yes"})
    assert read(message).blocks[-1].text == "The code is 7316.\n-- \nAnn"


@pytest.mark.parametrize(
    ("html", "text"),
    [("<h1>Pets</h1><p>are <s>not</s> allowed", "## Pets\n\nare allowed"), ("<p> </p>", FACT)],
)
def test_one_alternative_is_read(html, text):
    message = letter()
    message.add_alternative(html, subtype="html")
    assert read(message).text.partition("+0000\n\n")[2] == text


def test_attachments_stand_under_their_names():
    found = read(letter(attached={"Règles.md": b"# Pets\n\nNo dogs.", "a.docx": files.word("Hi")}))
    assert headings(found)[1:] == ["## Attachment: Règles.md", "### Pets", "## Attachment: a.docx"]
    assert (found.title, found.blocks[-1].text, found.warnings) == ("Your booking", "Hi", [])


def test_an_attached_text_is_read_in_the_character_set_that_the_mail_states():
    message = letter()
    message.add_attachment("£3", charset="iso-8859-1", filename="fee.txt")
    assert read(message).blocks[-1].text.strip() == "£3"


def test_an_unreadable_attachment_is_named_and_a_logo_is_not():
    message = letter(f"<p>{FACT}", subtype="html")
    message.add_related(LOGO, "image", "png", cid="<logo>", filename="logo.png")
    message.add_attachment(b"%PDF-1.4 torn", "application", "pdf", filename="lease.pdf")
    message.add_attachment(b"\0\1", "application", "pkcs7-signature", filename="smime.p7s")
    found = read(message)
    assert found.text.endswith(FACT)
    [warning] = found.warnings
    assert warning.startswith("“lease.pdf” was not read.")
    assert "damaged" in warning


def test_an_encrypted_or_cut_off_mail_says_so():
    sealed = b"Subject: Pay\nContent-Type: application/pkcs7-mime; smime-type=enveloped-data\n\nAA"
    assert "encrypted" in read(sealed).warnings[0]
    assert "cut off" in read(bytes(letter(attached={"a.txt": b"a" * 99}))[:-90]).warnings[-1]


@pytest.mark.parametrize("lost", range(1, 8))
def test_base64_is_never_taken_for_the_text(lost):
    source = bytes(letter(cte="base64")).replace(b"base64", b"BASE64 ").rstrip(b"=\n")
    assert read(source[:-lost]).blocks[-1].text.startswith("The door code is")


def test_a_forwarded_mail_is_read_with_its_attachments():
    inner = letter("See the file.", "Cabin", {"code.txt": FACT.encode()})
    outer = letter("For you.", "Fwd: Cabin")
    outer.add_attachment(inner)
    encoded = b"Content-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n"
    for found in (read(outer), read(encoded + base64.encodebytes(bytes(inner)))):
        assert found.blocks[-1].text == FACT
        assert headings(found)[1:] == [
            "## Attachment: Forwarded message",
            "### Cabin",
            "#### Attachment: code.txt",
        ]


@pytest.mark.parametrize("extension", ["mbox", ""])
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_a_mailbox_gives_each_message_under_its_subject(extension, line_end):
    letters = [
        letter(">From May on.\n\nFrom here, walk.", "One"),
        letter(FACT, "Two", {"a.pdf": b"x"}),
    ]
    content = b"".join(b"From - Mon Jan  4 10:00:00 2027\n%b\n" % bytes(it) for it in letters)
    found = read(content.replace(b"\n", line_end), extension)
    assert (headings(found), found.title, found.file_type) == (["# One", "# Two"], "", "mbox")
    assert "\nFrom May on.\n\nFrom here, walk.\n" in found.text
    assert found.warnings[0].startswith("In “Two”: “a.pdf” was not read.")


@pytest.mark.parametrize("extension", ["msg", ""])
def test_an_outlook_message_reads_like_the_same_mail(extension):
    sent = 134_435_304_000_000_000
    content = outlook.message(
        {SUBJECT: "Your booking", BODY: FACT, 0xC1A: "Zoë", 0xC1F: "desk@example.org", 0x39: sent},
        recipients=[{0xC15: 1, 0x3003: "guest@example.org"}, {0xC15: 3, 0x3001: "Unseen"}],
        attachments=[
            {FILE_NAME: "fees.xls", DATA: files.xls([["Fee", 9]])},
            {FILE_NAME: "image001.png", DATA: LOGO, 0x3712: "logo"},
        ],
    )
    found, same = (
        read(content, extension),
        read(letter(attached={"fees.xls": files.xls([["Fee", 9]])})),
    )
    assert (found.blocks, found.title, found.warnings) == (same.blocks, same.title, [])


@pytest.mark.parametrize(
    "properties",
    [
        {BODY: bytearray("Łódź\0".encode("cp1250")), 0x3FFD: 1250},
        {BODY: "Other", HTML: "<p>Łódź".encode("iso8859-2"), 0x3FDE: 28592},
        {BODY: "Other", HTML: "<p>Łódź".encode(), 0x3FDE: 65001},
        {RTF: compressed_rtf.compress(rb"{\rtf1\ansi\ansicpg1250 \'a3\'f3d\'9f}")},
        {BODY: "Łódź", RTF: b"torn"},
    ],
    ids=["narrow", "html", "utf-8", "rtf", "torn rtf"],
)
def test_each_kind_of_outlook_body(properties):
    assert read(outlook.message(properties), "msg").text == "Łódź"


def test_an_outlook_message_holds_others_and_names_what_it_only_links_to():
    inner = outlook.folder({SUBJECT: "Cabin", BODY: FACT})
    attachments = [{0x3001: "Cabin", DATA: inner}, {FILE_NAME: "plan.docx"}]
    found = read(outlook.message({SUBJECT: "Fwd"}, attachments=attachments), "msg")
    assert found.text == f"# Fwd\n\n## Attachment: Cabin\n\n### Cabin\n\n{FACT}"
    assert found.warnings[0].startswith("“plan.docx” was not read.")


@given(st.booleans(), st.data())
def test_a_corrupted_mail_gives_storable_text_or_a_stated_cause(is_outlook, data):
    mime = bytes(letter(attached={"a.txt": b"a"}))
    content = bytearray(outlook.message({SUBJECT: "A", BODY: FACT}) if is_outlook else mime)
    start = data.draw(st.integers(0, len(content) - 8))
    content[start : start + 4] = data.draw(st.binary(min_size=4, max_size=4))
    try:
        found = read(content)
    except AppError:
        return
    assert b"\0" not in "".join([found.text, found.title, *found.warnings]).encode()
