"""Joins the lines of a paragraph or a cell, and the words that their ends have broken."""

import re
from collections.abc import Iterable, Sequence

from apps.formats.documents.layout.geometry import LINE_END_HYPHEN

UNSPACED = re.compile("[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]{2}")

_WORD = re.compile(rf"[\w{LINE_END_HYPHEN}-]+")


def run_on(lines: Iterable[str]) -> str:
    pieces: list[str] = []
    for line in filter(None, lines):
        last = pieces[-1][-1] if pieces else LINE_END_HYPHEN
        is_joined = last == LINE_END_HYPHEN or UNSPACED.match(last + line[0])
        pieces.append(line if is_joined else f" {line}")
    return "".join(pieces)


def mend_hyphens(texts: Sequence[str]) -> list[str]:
    """Keeps the hyphen of a broken word if the rest of the document suggests that it has one."""
    words = {word for text in texts for word in _WORD.findall(text.lower())}
    parts = words | {part for word in words for part in word.split("-")}

    def mended(found: re.Match[str]) -> str:
        if LINE_END_HYPHEN not in found[0]:
            return found[0]
        halves = found[0].split(LINE_END_HYPHEN)
        solid, hyphenated = "".join(halves), "-".join(halves)
        if solid.lower() in parts:
            return solid
        known = [len(half) > 3 and half.lower() in parts for half in halves]
        is_compound = all(known) or (known[0] and min(map(len, halves)) > 6)
        is_name = not (halves[0][-1:].isalpha() and halves[-1][:1].islower())
        return hyphenated if is_compound or is_name or hyphenated.lower() in words else solid

    return [_WORD.sub(mended, text) if LINE_END_HYPHEN in text else text for text in texts]
