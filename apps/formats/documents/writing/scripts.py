"""Raised and lowered text on one line, so that 10⁴ never reads as 104."""

import re
from collections.abc import Iterable
from enum import Enum, auto
from itertools import groupby

FOOTNOTE = "Footnote"

_ORDINAL = re.compile(r"st|nd|rd|th|ST|ND|RD|TH|e|es|[eè]re?s?|[eè]mes?|nde|s?te|de|[ºª]")
# These read the same on the line: ®, an asterisk, a reference in brackets.
_SIGN = re.compile(r"TM|SM|[®™©°*†‡§,.′'’]+|(\[[^\[\]]*\][\s,]*)+")
_TERM = re.compile(r"[-−–+]?(\d+(\.\d+)?|[^\W\d_])|[-−+]|\([^()]*\)")
_NUMBER_BUT_TEN = re.compile(r"\d$(?<!\b10)")
_CLAUSE_END = re.compile(r"([^\W\d_]{3}|\d|\))[.,;:%€£$”]+$")
_BASE_OF_POWER = re.compile(r"(?:(?<![\d.,])10|(?<![^\W\d])(?:[^\W\d]|[kcdm]m|ft))$")
_CONTEXT = 8
_SLASHES = ("/", "⁄")


class Script(Enum):
    NONE = auto()
    RAISED = auto()
    LOWERED = auto()


Run = tuple[str, Script]


def joined(runs: Iterable[Run]) -> str:
    # Programs cut text into runs anywhere, also inside an exponent.
    groups = groupby((run for run in runs if run[0]), key=lambda run: run[1])
    merged = [("".join(text for text, _ in group), script) for script, group in groups]
    parts = [""]
    for index, (text, script) in enumerate(merged):
        if script != Script.NONE and (core := text.strip()):
            before = " " if text[0].isspace() else parts[-1][-_CONTEXT:]
            after = [] if text[-1].isspace() else merged[index + 1 : index + 3]
            write = _raised if script == Script.RAISED else _lowered
            text = text.replace(core, write(core, before, after))
        parts.append(text)
    return "".join(parts)


def term(text: str) -> str:
    """In brackets, unless it is one number or letter."""
    return text if _TERM.fullmatch(text) else f"({text})"


def note_reference(mark: str, kind: str = FOOTNOTE) -> str:
    return f"({'note' if kind == FOOTNOTE else kind.lower()} {mark})"


def note_label(mark: str, kind: str = FOOTNOTE) -> str:
    return f"{kind} {mark}"


def follows_base_of_power(raised: re.Match[str]) -> bool:
    """It stands after ten, a single letter or a unit of length."""
    start = raised.start()
    return bool(_BASE_OF_POWER.search(raised.string[max(0, start - _CONTEXT) : start]))


def _raised(text: str, before: str, after: list[Run]) -> str:
    if len(after) == 2 and after[0][0] in _SLASHES and after[1][1] == Script.LOWERED:
        return " " * before[-1:].isdigit() + text
    if _is_note_mark(text, before):
        return f" {note_reference(text)}"
    if _SIGN.fullmatch(text) or (before[-1:].isdigit() and _ORDINAL.fullmatch(text)):
        return text
    return f"^{term(text)}" + " " * _fuses(text, after)


def _is_note_mark(text: str, before: str) -> bool:
    """Marks get typed by hand. Nobody raises a full stop to a power, or a sum to the first."""
    is_first_power = text == "1" and _NUMBER_BUT_TEN.search(before)
    return bool(is_first_power or (text.isdecimal() and _CLAUSE_END.search(before)))


def _lowered(text: str, before: str, after: list[Run]) -> str:
    if (before[-1:].isdigit() and text[0].isalnum()) or _fuses(text, after):
        return f"_{term(text)}" + " " * _fuses(text, after)
    return text


def _fuses(text: str, after: list[Run]) -> bool:
    following, script = after[0] if after else ("", Script.NONE)
    return script == Script.NONE and text[-1].isdigit() and following[:1].isdigit()
