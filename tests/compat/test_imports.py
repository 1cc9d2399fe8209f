import subprocess
import sys
import tomllib
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name

import pytest

from apps import compat

APPS = Path(compat.__file__).parents[1]
ROWS = tomllib.loads((APPS / "compat" / "moved.toml").read_text())


def test_every_old_path_gives_the_very_object_of_today():
    differing = [
        old
        for old, new in ROWS.items()
        if resolve_name(f"apps.{old}" if ":" in old else f"apps.{old}:")
        is not resolve_name(f"apps.{new}" if ":" in new else f"apps.{new}:")
    ]
    assert differing == []


def test_no_row_hides_a_module_that_exists():
    paths = {old: APPS.joinpath(*old.split(".")) for old in ROWS if ":" not in old}
    hidden = [
        old
        for old, path in paths.items()
        if path.with_suffix(".py").exists() or (path / "__init__.py").exists()
    ]
    assert hidden == []


def test_an_unknown_name_or_module_is_still_an_error():
    with pytest.raises(AttributeError, match="never_was"):
        _ = import_module("apps.answercache.judge").never_was
    with pytest.raises(ModuleNotFoundError):
        import_module("apps.answercache.never_was")


def test_an_old_path_can_be_a_programs_first_import():
    program = "from apps.answercache import confidence; print(confidence.FRESH_FOR.days)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "7\n"
