"""Keeps a surface as text: a file for each section, with each name's facts indented below it.

CHECKOUT/.venv/bin/python -m tests.release.surface.snapshot CHECKOUT tests/release/format_N
"""

import argparse
import os
import sys
import tempfile
import textwrap
from pathlib import Path

import django

from tests.support.environment import clean_environment

_INDENT = "    "
_WRAPPER = textwrap.TextWrapper(
    100, _INDENT, _INDENT, break_long_words=False, break_on_hyphens=False
)


def save(surface, folder):
    (folder / "surface").mkdir(exist_ok=True)
    for section, entries in surface.items():
        lines = []
        for name, facts in sorted(entries.items()):
            lines += [name, *_WRAPPER.wrap(" ".join(facts))]
        (folder / "surface" / f"{section}.txt").write_text("\n".join(lines) + "\n", "utf-8")


def load(folder):
    return {file.stem: _parse(file.read_text("utf-8")) for file in folder.glob("surface/*.txt")}


def _parse(text):
    entries, facts = {}, []
    for line in text.splitlines():
        if line.startswith(_INDENT):
            facts.extend(line.split())
        else:
            facts = entries[line] = []
    return entries


def _read_checkout(checkout, home):
    environment = clean_environment(home) | {"DJANGO_SETTINGS_MODULE": "config.settings"}
    os.environ.clear()
    os.environ.update(environment)
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(checkout))
    django.setup()
    from tests.release.surface import reading  # Needs Django's settings

    assert reading.root() == checkout
    return reading.read_release()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        save(_read_checkout(arguments.checkout.resolve(), home), arguments.folder)
