import tomllib
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Edit:
    # The question, the answer, and the passage's old and new text.
    texts: dict[str, str]
    change: str
    is_contradicting: bool


def read_edits(split: str) -> list[Edit]:
    entries = tomllib.loads(Path(__file__).with_name("edits.toml").read_text(encoding="utf-8"))
    return [
        _edit(entry, found, put, kind == "contradicting")
        for entry in entries[split]
        for kind in ("contradicting", "harmless")
        for found, put in entry[kind]
    ]


def _edit(entry: dict[str, str], found: str, put: str, is_contradicting: bool) -> Edit:
    old = entry["passage"]
    if found not in old:
        raise ValueError(f"“{found}” is not in the passage.")
    asked = {"question": entry["question"], "answer": entry["answer"]}
    texts = asked | {"old": old, "new": old.replace(found, put, 1)}
    return Edit(texts, f"{found!r} to {put!r}", is_contradicting)
