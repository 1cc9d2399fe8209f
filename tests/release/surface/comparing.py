"""What a program written against the released surface would miss in today's."""

import re

from tests.release.surface import signatures


def breaches(section, released, today):
    found = []
    for name, old in released[section].items():
        new = today[section].get(name)
        if new is None:
            problems = ["is gone"]
        elif section in ("tasks", "signatures"):
            problems = signatures.breaks(old, new)
        elif section.endswith("_required"):
            problems = _newly_required(old, new, released[section.removesuffix("_required")][name])
        else:
            problems = _lost(old, new)
        found += [f"{name}: {problem}" for problem in problems]
    return found


def _lost(old, new):
    # A field that had no declared type may gain one.
    kept = {*new, *map(_subject, new)}
    return [f"{fact} is gone" for fact in old if fact not in kept]


def _newly_required(old, new, old_facts):
    """An object that is itself new may require what it likes: no old client sends it."""
    known = {"", *map(_subject, old_facts)}
    for name in sorted(set(new) - set(old)):
        if name.rpartition(".")[0] in known:
            yield f"{name} is newly required"


def _subject(fact):
    return re.split("[:=]", fact)[0]
