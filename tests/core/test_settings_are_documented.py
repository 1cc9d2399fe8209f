import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
READ = re.compile(r"\benv\.(?:text|items|flag|flag_or_auto|integer|number|rate)\(\s*\"(\w+)\"")


def test_every_setting_is_in_the_manual():
    sources = [path for folder in ("config", "apps") for path in (ROOT / folder).rglob("*.py")]
    names = {name for path in sources for name in READ.findall(path.read_text())}
    manual = (ROOT / "docs" / "configuration.md").read_text()

    assert len(names) > 50
    assert {name for name in names if f"`{name}`" not in manual} == set()
