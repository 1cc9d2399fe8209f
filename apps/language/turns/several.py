"""Finds the separate questions in one message. The rules are English, and model-written."""

import re

from apps.language.courtesies import without_courtesies
from apps.language.sentences import sentences

_OPENER = (
    r"(?:how|what|when|where|which|who|why|(?:can|could|do|does|is|are|will|should|may) "
    r"(?:i|we|you|there|my|your|the|it|a|an))\b"
)
_JOINT = re.compile(rf"(?:[,;]? and(?: also)?,?|[,;] also,?|;) (?={_OPENER})", re.IGNORECASE)
_LEAD_IN = re.compile(
    r"^(?:[-*•]|\d[.)]|(?:oh,? )?(?:and also|also|and|plus)\b,?)\s*", re.IGNORECASE
)
_OPENS = re.compile(_OPENER, re.IGNORECASE)
_LONGEST_MESSAGE = 600
_ANNOUNCEMENT = re.compile(r"(?:i have )?(?:[\w ]{1,12} )?(?:quick )?questions?[:.]", re.IGNORECASE)


def questions_in(message: str) -> list[str]:
    """Empty for a long message."""
    return list(filter(_is_a_question, _parts(message))) if len(message) <= _LONGEST_MESSAGE else []


def only_asks(message: str) -> bool:
    """Whether it states nothing that could bear on its questions."""
    return all(_ANNOUNCEMENT.fullmatch(part) or _is_a_question(part) for part in _parts(message))


def _parts(message: str) -> list[str]:
    found = (part for each in sentences(without_courtesies(message)) for part in _JOINT.split(each))
    return [_LEAD_IN.sub("", part).strip() for part in found]


def _is_a_question(part: str) -> bool:
    return part.endswith(("?", "？")) or _OPENS.match(part) is not None
