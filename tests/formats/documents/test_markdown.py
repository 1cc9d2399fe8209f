import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.formats.documents import file_types
from apps.formats.documents.extract import extract
from apps.formats.documents.left_out import STRUCK
from apps.formats.documents.markdown import blocks_of
from apps.formats.documents.types import Block, Kind, Unreadable
from tests.formats.files import LIMITS


def read(source):
    return extract(source.encode(), "md", LIMITS)


@pytest.mark.parametrize(
    ("front", "title"),
    [
        ("---\ntitle: Backup notes\nowner: Ravi\n# a comment\n---\n", "Backup notes"),
        ('\ufeff---\r\ntitle: "Backup notes"\r\ntags:\r\n- a\r\n...\r\n', "Backup notes"),
        ('+++\ntitle = "Backup notes"\n[extra]\nowner = "Ravi"\n+++\n', "Backup notes"),
        ("---\ntitle: Backups: a guide\nowner: Ravi\n---\n", "Backups: a guide"),
        ("---\nowner: Ravi\n---\n", "Backups"),
        ("---\ntitle: [a, b]\n---\n", "Backups"),
        ("---\n---\n", "Backups"),
    ],
)
def test_front_matter_gives_the_title_and_no_text(front, title):
    found = read(f"{front}# Backups\n\nNightly.")
    assert (found.title, found.text) == (title, "# Backups\n\nNightly.")


@pytest.mark.parametrize(
    "between", ["The rent is 950.", "\nNote: the rent is 950.\n", "# Rent 950", "- rent 950"]
)
def test_a_document_that_starts_with_a_rule_loses_nothing(between):
    assert "950" in read(f"---\n{between}\n---\nMore.").text


def test_headings_of_both_kinds_have_their_levels():
    found = read("Guide\n=====\n\nSites\n-----\n\n### *Oslo* {#oslo} ###\n\nCold.")
    assert [(it.level, it.text) for it in found.blocks if it.kind == Kind.HEADING] == [
        (1, "Guide"),
        (2, "Sites"),
        (3, "Oslo"),
    ]
    assert found.title == "Guide"
    assert read("## Oslo\n\nCold.\n\n## Rome\n\nWarm.").title == ""


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("1. a\n1. b\n   - c\n1. d", "1. a\n2. b\n  - c\n3. d"),
        ("3. a\n4. b\n7. c", "3. a\n4. b\n7. c"),
        ("- [x] paid\n- [ ] signed", "- [x] paid\n- [ ] signed"),
        ("| City | Fee |\n|-|-|\n| Oslo | **90** |", "City | Fee\nCity: Oslo | Fee: 90"),
        ("<table><tr><th>A<th>B<tr><td>x<td>9</table>", "A | B\nA: x | B: 9"),
        ("A **b** _c_ [d](http://x.test/e) ![f](g.png) [h][i]\n\n[i]: /j", "A b c d h"),
        ("A <!-- secret --> b\n\n<!--\nmore\n\nsecrets\n-->\nc", "A b\n\nc"),
        ("10<sup>4</sup> of H<sub>2</sub>O<br>next", "10^4 of H2O\nnext"),
        ("See <https://x.test/a>.", "See https://x.test/a."),
        ("one line that\nruns on", "one line that runs on"),
        ("Ann Lee\nOslo", "Ann Lee\nOslo"),
        ("<details><summary>Fee</summary>\n\nIt is *9*.\n\n</details>", "Fee\n\nIt is 9."),
        ('!!! note "Fee"\n    It is *9*.', "Fee\n\nIt is 9."),
    ],
)
def test_markup_is_read_and_is_not_text(source, text):
    found = read(source)
    assert (found.text, found.warnings) == (text, [])


@pytest.mark.parametrize(
    "source",
    [
        "Use retries[2], as [3] and [a][b] say.",
        "Dear <name>, write to <your manager> about List<Object>.",
        "Put a <script> tag or a <br> tag between <b> and </b>, then go on.",
        "<placeholder>",
        "<title> is the first tag.",
        "Prompts open with <s> and go on.",
        "See https://x.test/a_b_c?d=1&copy=2 today.",
        "It is 2*3*4, about ~5 to ~10.",
    ],
)
def test_what_only_looks_like_markup_stays(source):
    assert read(source).text == source


@pytest.mark.parametrize("struck", ["~~not~~", "<del>not</del>", "<s>**not**</s>"])
def test_struck_text_is_left_out_with_a_warning(struck):
    found = read(f"Pets are {struck} allowed.")
    assert (found.text, found.warnings) == ("Pets are allowed.", [STRUCK])


def test_a_footnote_follows_its_paragraph():
    assert read("It is 250[^fee].\n\nNext.\n\n[^fee]: Before *tax*.\n[^b]: Unused.").blocks == [
        Block("It is 250 (note 1)."),
        Block("Before tax.", Kind.NOTE, label="Footnote 1"),
        Block("Next."),
        Block("Footnote b:"),
        Block("Unused."),
    ]


@given(st.lists(st.text(" \t#*_<>&[]~|ab1-", max_size=12), max_size=5))
def test_code_is_kept_exactly(lines):
    code = "\n".join(["  first", *lines, "last"])
    assert blocks_of(f"```python\n{code}\n```").blocks == [Block(code, Kind.CODE)]


def test_indented_code_is_code():
    assert read("Run:\n\n    if a:\n        b[1]").blocks[1] == Block("if a:\n    b[1]", Kind.CODE)


def test_only_markdown_that_is_quick_to_parse_needs_no_child_process():
    assert file_types.is_plain(b"# A\n\nSee [b](c).\n" * 100, "md")
    assert not file_types.is_plain(b"Some words. " * 6000, "md")
    assert not file_types.is_plain(b"- a\n" * 3000, "md")
    assert not file_types.is_plain(b"[" * 3000, "md")


def test_a_heading_may_have_no_space_after_its_marks():
    found = read("#Pay and Equity\n\nAll of it.\n\n##Salary\nIt is 9.\n\n```\n#Code\n\nx\n```")
    assert found.title == "Pay and Equity"
    assert (
        found.text
        == "# Pay and Equity\n\nAll of it.\n\n## Salary\n\nIt is 9.\n\n```\n#Code\n\nx\n```"
    )


@pytest.mark.parametrize(
    "line",
    [
        *("#hashtag", "#123 is mended", "#general is our channel", "#General is our channel."),
        *(
            "#Travel #Food",
            "#BlackFriday",
            "#FF0000",
            "#PROJ-12 is open",
            "#Sales is where\nwe talk",
        ),
    ],
)
def test_a_tag_a_number_or_a_channel_is_no_heading(line):
    assert read(f"{line}\n\nMore.").blocks == [Block(line.replace("\n", " ")), Block("More.")]


@pytest.mark.parametrize(
    ("source", "title"),
    [
        ("# Mailer\n\nIt sends mail.\n\n# Install\n\nRun it.", "Mailer"),
        ("## Oslo\n\nCold.\n\n## Rome\n\nWarm.", ""),
        ("# Cities\n\n# Oslo\n\nCold.\n\n# Rome\n\nWarm.", "Cities"),
        (f"# Cities\n\n## Oslo\n\n{'Cold. ' * 20}\n\n# Thanks\n\nTo Ana.", "Cities"),
    ],
)
def test_of_several_sibling_headings_only_an_opening_top_one_is_the_title(source, title):
    assert read(source).title == title


@pytest.mark.parametrize(
    ("listing", "text"),
    [
        ("- [1. Pay](#pay)\n  - [Leave](#leave)", ""),
        ("- [Pay is 9](#pay)\n- [Leave](#leave)", "- Pay is 9\n- Leave"),
        ("- [Sick Pay](a/Sick%20Pay.md)\n- [Travel](travel.md)", "Sick Pay, Travel"),
        ("- [Ten days off](leave.md)\n- [Free food](food.md)", "- Ten days off\n- Free food"),
        ("- [Food](food.md) is free\n- [Travel](travel.md)", "- Food is free\n- Travel"),
    ],
)
def test_a_table_of_contents_gives_no_items(listing, text):
    assert read(f"{listing}\n\n# Pay\n\n# Leave").text == f"{text}\n\n# Pay\n\n# Leave".lstrip()


@pytest.mark.parametrize("source", ["> " * 150 + "a", "- " * 70 + "a"], ids=["quotes", "lists"])
def test_endless_nesting_is_refused_and_not_cut_off(source):
    with pytest.raises(Unreadable, match="nested too deeply"):
        read(f"Start.\n\n{source}\n\nEnd.")
