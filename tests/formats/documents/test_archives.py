import zipfile
from dataclasses import replace

import pytest

from apps.core.errors import AppError
from apps.formats.documents.bundles import members
from apps.formats.documents.bundles.budget import MOST_LEVELS, Budget
from apps.formats.documents.extract import extract
from apps.formats.documents.types import Block, Extracted, Kind
from tests.formats import files
from tests.formats.documents.test_mail import letter
from tests.formats.files import LIMITS, zipped


def read(content, extension="zip", **limits):
    return extract(content, extension, replace(LIMITS, **limits))


def locked(content):
    """With its last member marked as encrypted."""
    flags = content.rindex(b"PK\1\2") + 8
    return content[:flags] + b"\1" + content[flags + 1 :]


@pytest.mark.parametrize("extension", ["zip", ""])
def test_members_stand_under_their_paths_without_clutter(extension):
    clutter = ["__MACOSX/._a.md", ".git/HEAD", "word/.DS_Store", "Thumbs.db", "~$b.docx"]
    parts = {"word/": "", "word/a.md": "# Pets\n\nNo dogs.", "xl/b.docx": files.word("Hi")}
    found = read(zipped(parts | dict.fromkeys(clutter, b"\0\1") | {"empty.txt": ""}), extension)
    assert found.text == "# word/a.md\n\n## Pets\n\nNo dogs.\n\n# xl/b.docx\n\nHi"
    assert (found.file_type, found.title, found.warnings) == ("zip", "", [])


def test_unreadable_members_are_named_up_to_a_limit():
    found = read(zipped({"a.txt": "Hi"} | {f"{n}.pdf": "torn" for n in range(50)}))
    assert found.text == "# a.txt\n\nHi"
    assert found.warnings[0].startswith("“0.pdf” was not read. The file is damaged")
    assert found.warnings[19:] == ["There are 31 more warnings like these."]


def test_a_locked_or_corrupt_member_spares_the_others():
    content = locked(zipped({"a.txt": "Hi", "torn.txt": "x" * 99, "pay.txt": "9"}))
    start = content.index(b"torn.txt") + 8
    found = read(content[:start] + b"\xff\xff" + content[start + 2 :])
    assert found.text == "# a.txt\n\nHi"
    assert "“torn.txt” was not read. The TXT file is damaged" in found.warnings[0]
    assert "“pay.txt” was not read. The file is encrypted" in found.warnings[1]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (zipped({}), "empty"),
        (locked(zipped({"a.txt": "a"})), "password"),
        (zipped({"a.pdf": "torn"}), "Nothing in the ZIP archive can be read. “a.pdf”"),
        (zipped({"a.txt": "a"})[:-30], "ZIP file is damaged"),
        (zipped({"Index/Document.iwa": "a"}), "Pages"),
        (zipped({"[Content_Types].xml": "<a/>", "visio/a.xml": "<a/>"}), "not supported"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_archive_with_nothing_to_read_gives_the_cause(content, cause):
    with pytest.raises(AppError, match=cause):
        read(content)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Größe für Müller.txt", "cp850"),
        ("Résumé.txt", "cp437"),
        ("Résumé.txt", "cp1252"),
        ("Résumé.txt", "utf-8"),
        ("Договор аренды.txt", "cp866"),
        ("会議の資料と予定表.txt", "cp932"),
        ("房屋租赁合同.txt", "gbk"),
    ],
)
def test_names_in_a_legacy_encoding(name, encoding):
    stand_in = "x" * len(name.encode(encoding))
    content = zipped({stand_in: "Hi"}).replace(stand_in.encode(), name.encode(encoding))
    assert read(content).blocks[0].text == name


def test_a_unicode_name_in_an_extra_field_is_preferred():
    entry = zipfile.ZipInfo("_.txt")
    entry.extra = b"up\x0b\0\1\0\0\0\0" + "Ł.txt".encode()
    assert read(zipped({entry: "Hi"})).blocks[0].text == "Ł.txt"


def test_a_page_number_belongs_to_its_member():
    found = read(zipped({"a.pdf": files.pdf("One", "Two"), "b.pdf": files.pdf("Three")}))
    assert found.text == "# a.pdf, page 1\n\nOne\n\n# a.pdf, page 2\n\nTwo\n\n# b.pdf\n\nThree"
    assert {block.page for block in found.blocks} == {None}


def test_a_section_goes_on_over_a_page_break():
    blocks = [Block("Rent", Kind.HEADING, page=1), Block("A", page=1), Block("B", page=2)]
    found = members.read_all([members.Member("a", lambda _: Extracted(blocks))], Budget.of(LIMITS))
    assert found.text.endswith("A\n\n# a, page 2\n\n## Rent\n\nB")


def test_nested_files_share_the_limit_on_pages():
    mail = bytes(letter(attached={"in.zip": zipped({"b.pdf": files.pdf("Three", "Four")})}))
    content = zipped({"a.pdf": files.pdf("One", "Two"), "m.eml": mail})
    assert "Four" in read(content, pages=4).text
    assert "“b.pdf” was not read. The file has 2 pages" in read(content, pages=3).warnings[0]


def test_nested_files_share_the_limit_on_size():
    half = zipped({"a.txt": "word " * 120_000})
    assert read(zipped({"1.zip": half}), unpacked_mb=1).warnings == []
    found = read(bytes(letter(attached={"1.zip": half, "2.zip": half})), "eml", unpacked_mb=1)
    assert found.warnings == [
        "“2.zip” was not read. Unpacked, the file is over the size limit of 1 MB."
    ]


def test_a_bomb_is_refused_before_any_member_is_read(monkeypatch):
    content = zipped({"a.txt": "word " * 1000})
    for _ in range(4):
        content = zipped({f"{number}.dat": content for number in range(16)})
    monkeypatch.delattr(members, "read_all")
    with pytest.raises(AppError, match="limit of 1 MB"):
        read(content, unpacked_mb=1)


def test_nesting_has_a_limit():
    content = zipped({"a.txt": "Deep"})
    for _ in range(MOST_LEVELS - 1):
        content = zipped({"in.zip": content})
    assert read(content).text.endswith("Deep")
    found = read(zipped({"in.zip": content, "b.txt": "Hi"}))
    assert "Deep" not in found.text
    assert f"limit of {MOST_LEVELS} levels" in found.warnings[0]
