"""Reads a request for recent changes, such as "What changed in my documents this week?"."""

import re
from datetime import date

from apps.language.courtesies import without_courtesies
from apps.language.normalize import fold_prose
from apps.language.own_documents.grammar import DOCUMENTS, MY, THINGS, WE
from apps.language.remembering import remembered

_MAX_REQUEST_CHARS = 200
_DAYS = {"day": 1, "week": 7, "fortnight": 14, "month": 31, "year": 366}
_COUNTS = {"two": 2, "couple of": 2, "three": 3, "few": 3, "four": 4, "six": 6, "seven": 7}
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_MOST_DAYS = 36_600

_UNIT = rf"(?P<unit>{'|'.join(_DAYS)}|hour)s?"
_PERIOD = re.compile(
    rf",? ?\b(?:(?:in|over|during|within|from|since) )?(?:(?P<day>today|yesterday)|recently|lately"
    rf"|(?:last |on )?(?P<weekday>{'|'.join(_WEEKDAYS)})"
    rf"|(?P<which>this(?: past)?|last|the (?:last|past)) "
    rf"(?:(?P<count>\d{{1,4}}|{'|'.join(_COUNTS)}) )?{_UNIT})\b,?"
)
_CHANGED = r"(?:changed|updated|edited|modified|added|uploaded|new)"
_CHANGE = r"(?:change|update|edit|modify|add|upload)"
_HAS_CHANGED = (
    rf"(?:(?:'s| has| have| is| are| was| were| got)(?: been)?)? {_CHANGED}(?: or {_CHANGED})?"
)
# "What changed in the document?" is about its text.
_NOT_ONE = r"(?!(?:document|doc|file|pdf|note)\b)"
_IN_THEM = rf" (?:in|to|among|across) (?:{MY}|the) {_NOT_ONE}{THINGS}"
_WHICH = rf"(?:what|which(?: of {MY})?) {DOCUMENTS}"
_REQUEST = re.compile(
    r"(?:(?:can|could) you )?(?:tell me |show(?: me)? |list )?(?:"
    rf"(?:what|(?:has |is there )?anything){_HAS_CHANGED}{_IN_THEM}"
    rf"|(?:what |which |(?:are|were) there )?(?:any |the )?(?:recent |latest )?(?:changes|updates)"
    rf"(?: (?:were|have been) made)?{_IN_THEM}"
    rf"|did anything change{_IN_THEM}"
    rf"|{_WHICH}(?:{_HAS_CHANGED}| did {WE} {_CHANGE}| have {WE} {_CHANGED})(?:{_IN_THEM})?"
    rf"|(?:have|did|were) (?:any of )?{MY} {_NOT_ONE}{DOCUMENTS}(?: been)? (?:{_CHANGED}|{_CHANGE})"
    rf"|(?:{MY} |the |any )?{_CHANGED} {_NOT_ONE}{DOCUMENTS}(?:{_IN_THEM})?"
    rf"|what (?:did {WE} upload|have {WE} uploaded))"
)


def days_asked_about(question: str, today: date) -> int | None:
    """How many days back it looks: a week, unless it says. None if it asks for something else."""
    if (text := _as_request(question)) is None:
        return None
    period = _PERIOD.search(text)
    return min(_days_of(period, today), _MOST_DAYS) if period else _DAYS["week"]


@remembered
def _as_request(question: str) -> str | None:
    if len(question) > _MAX_REQUEST_CHARS:
        return None
    text = fold_prose(without_courtesies(question))
    return text if _REQUEST.fullmatch(" ".join(_PERIOD.sub(" ", text).split())) else None


def _days_of(period: re.Match[str], today: date) -> int:
    if period["day"]:
        return int(period["day"] == "yesterday")
    if period["weekday"]:
        return (today.weekday() - _WEEKDAYS.index(period["weekday"])) % 7 or 7
    if not period["unit"]:
        return _DAYS["week"]
    # "Last week" began up to two weeks ago.
    written = period["count"] or ("2" if period["which"] == "last" else "1")
    count = _COUNTS.get(written) or int(written)
    return -(-count // 24) if period["unit"] == "hour" else count * _DAYS[period["unit"]]
