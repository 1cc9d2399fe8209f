import pytest

from apps.core.errors import Invalid
from apps.vault.importing.listing import list_paths
from tests.vault.importing.folders import write

DRAFTS = ["drafts/a.md", "drafts/deep/b.md"]
NAMES = [*DRAFTS, "#a.md#", "run.log", "hr/run.log", "hr/drafts/c.md", "hr/old/d.md", "x/drafts"]


@pytest.mark.parametrize(
    ("patterns", "left_out"),
    [
        (["*.log"], ["run.log", "hr/run.log"]),
        (["/run.log", "#*#"], ["run.log", "#a.md#"]),
        (["drafts"], [*DRAFTS, "hr/drafts/c.md", "x/drafts"]),
        (["drafts/"], [*DRAFTS, "hr/drafts/c.md"]),
        (["drafts/*"], DRAFTS),
        (["./drafts"], DRAFTS),
        (["drafts/*", "!drafts/a.md"], ["drafts/deep/b.md"]),
        (["**/old/**"], ["hr/old/d.md"]),
        (["hr/drafts/c.md"], ["hr/drafts/c.md"]),
        (["papers", "draft", ""], []),
    ],
)
def test_patterns_work_as_in_a_gitignore_file(tmp_path, patterns, left_out):
    folder = write(tmp_path / "papers", dict.fromkeys(NAMES, "x"))
    assert set(list_paths([folder], patterns).files) == {
        folder / name for name in NAMES if name not in left_out
    }


def test_a_named_file_is_excluded_by_its_name(tmp_path):
    write(tmp_path, {"a.log": "x", "a.md": "x"})
    assert list_paths(tmp_path.iterdir(), ["*.log"]).files == [tmp_path / "a.md"]


@pytest.mark.parametrize("pattern", ["a\\", "[z-a]"])
def test_a_broken_pattern_is_refused(tmp_path, pattern):
    with pytest.raises(Invalid, match="--exclude"):
        list_paths([tmp_path], [pattern])
