"""A page shows Hebrew and Arabic from right to left. Search needs them as they were typed."""

import re
import unicodedata
from collections.abc import Sequence

RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdcf\ufdf0-\ufdff\ufe70-\ufefc]")

_LETTER = re.compile(r"[^\W\d_]")
_ARABIC = re.compile("[\u0620-\u064a]")
# These match strings of `_kind`s.
_NUMBER = r"\$*9+(?:[,-]9+)*\$*"
_LEFT_TO_RIGHT_RUN = re.compile(rf"(?:{_NUMBER}-?)?L(?:[^R]*[L9]\$*)?|{_NUMBER}")
_RIGHT_TO_LEFT_RUN = re.compile("R(?:[^L]*R)?")
_KINDS = {"L": "L", "R": "R", "AL": "R", "EN": "9", "AN": "9", "CS": ",", "ET": "$", "ES": "-"}
_BRACKETS = {bracket: tuple(pair) for pair in ("()", "[]", "{}") for bracket in pair}
_BRACKET = re.compile(r"[()\[\]{}]")


def is_right_to_left(text: str) -> bool:
    if not RIGHT_TO_LEFT.search(text):
        return False
    letters = "".join(_LETTER.findall(text))
    return len(RIGHT_TO_LEFT.findall(letters)) * 2 >= len(letters)


def logical_order(glyphs: Sequence[str], *, from_right: bool) -> list[int]:
    """The positions of a line's glyphs, which are given from left to right, as they are read."""
    kinds = "".join(map(_kind, glyphs))
    if _ARABIC.search("".join(glyphs)):
        # In Arabic, unlike Hebrew, the parts of "10-20" run from right to left too.
        kinds = kinds.replace("-", " ")
    order = list(range(len(glyphs)))
    runs = (
        [(0, len(kinds))] if from_right else map(re.Match.span, _RIGHT_TO_LEFT_RUN.finditer(kinds))
    )
    for start, end in runs:
        for inner in _LEFT_TO_RIGHT_RUN.finditer(kinds, start, end):
            order[inner.start() : inner.end()] = order[inner.start() : inner.end()][::-1]
        order[start:end] = order[start:end][::-1]
    return order


def with_brackets_facing_in(text: str) -> str:
    """Some files name a mirrored bracket by its shape and some by its meaning."""

    def turned(found: re.Match[str]) -> str:
        before, after = text[: found.start()][-1:].strip(), text[found.end() :][:1]
        opening, closing = _BRACKETS[found[0]]
        if not before and after.strip():
            return opening
        return closing if before and not after.isalnum() else found[0]

    return _BRACKET.sub(turned, text)


def _kind(glyph: str) -> str:
    if glyph.isspace() or not glyph:
        return " "
    return _KINDS.get(unicodedata.bidirectional(glyph[0]), " ")
