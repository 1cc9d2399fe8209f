"""Reads a request for a list, such as "What documents do I have on tax?"."""

import re

from apps.language.normalize import fold_prose
from apps.language.own_documents.grammar import ABOUT, ALL_OF, DOCUMENTS, FILES, MY, VAULT, WE
from apps.language.remembering import remembered

_MAX_REQUEST_CHARS = 300

_IN_THE_VAULT = rf" in (?:{MY}|the) {VAULT}"
_OPENINGS = (
    rf"(?:what|which|how many) {DOCUMENTS} (?:do {WE} have|have {WE}(?: got| uploaded)?"
    rf"|did {WE} upload|are(?: there)?(?={_IN_THE_VAULT}))",
    rf"(?:do {WE} have|have {WE} (?:got|uploaded)) (?:any |an? )?{DOCUMENTS}",
    rf"(?:are there any|is there an?) {DOCUMENTS}(?={_IN_THE_VAULT})",
    rf"which of {MY} {DOCUMENTS}(?: are| is)?",
    rf"list {ALL_OF}(?:{MY} {DOCUMENTS}|the {DOCUMENTS} {WE} have)",
    rf"show (?:me )?{ALL_OF}{MY} {FILES}",
    rf"list {ALL_OF}(?:the )?{FILES}(?= {ABOUT}|{_IN_THE_VAULT}\b|$)",
    rf"what (?:have {WE} uploaded|did {WE} upload)",
    rf"(?:do {WE} have anything|what do {WE} have)(?= about )",
    rf"what(?:'s| is| do {WE} have)(?={_IN_THE_VAULT})",
)
_ON = (
    rf"(?:that |which )?(?:are )?(?:{ABOUT}|for|relat(?:ed?|ing) to"
    r"|mention(?:s|ing)?|cover(?:s|ing)?|discuss(?:es|ing)?|deal(?:s|ing)? with|talks? about)"
)
_REQUEST = re.compile(
    rf"(?:(?:can|could) you )?(?:tell me |show me )?(?:{'|'.join(_OPENINGS)})(?:{_IN_THE_VAULT})?"
    rf"(?: so far)?(?: {_ON} (?P<topic>[^?]+?))?(?:{_IN_THE_VAULT})?(?:,? please)?"
)
_SECOND_QUESTION = re.compile(
    r"\b(?:and|then) (?:what|how|why|when|who|summari[sz]e|tell|explain)\b"
)


def is_listing_request(question: str) -> bool:
    return requested_topic(question) is not None


@remembered
def requested_topic(question: str) -> str | None:
    """Empty when every document is asked for, and None when no list is."""
    if len(question) > _MAX_REQUEST_CHARS:
        return None
    text = fold_prose(question)
    request = _REQUEST.fullmatch(text)
    return (request["topic"] or "") if request and not _SECOND_QUESTION.search(text) else None
