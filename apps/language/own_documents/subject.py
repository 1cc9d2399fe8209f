"""Parts what a request is about from its instructions on where to look and what to do."""

import re
from dataclasses import dataclass

from apps.language.keywords import topic_terms
from apps.language.own_documents.grammar import (
    ABOUT,
    ACCORDING_TO,
    ALL_OF,
    LOOK_IN,
    MY,
    SAY,
    THAT_I,
    THINGS,
    WE,
)
from apps.language.patterns import tidied
from apps.language.terms import terms

# Any other word before the noun says which documents, and is worth searching for.
_WHICHEVER = rf"(?:(?:own|uploaded|saved|personal|attached|selected|chosen) ){{0,2}}{THINGS}\b"
_OWN = rf"{ALL_OF}(?:{MY}|the|this|that|these|those) {_WHICHEVER}"
# "In the document" may be part of a question, unless it stands apart.
_MINE = rf"{ALL_OF}(?:(?:{MY}|this|these) {_WHICHEVER}|the (?:vault\b|{THINGS}(?=[,:?]|\.?$)))"
_THAT_I_GAVE = rf"(?: {THAT_I} (?:uploaded|saved|shared|added))?"
_ON = rf"(?:{ABOUT}|for\b)"
_LOOK = rf"(?:{LOOK_IN}|open|find|look(?: (?:it|this) up)?|go|dig)(?: (?:in|at|into|through|over))?"
_COURTESY = r"(?:(?:can|could|would|will) you |please |kindly )*"

_INSTRUCTIONS = re.compile(
    rf"\b(?:{_COURTESY}{_LOOK} {_OWN}{_THAT_I_GAVE}"
    rf"(?: {_ON}| (?:and|to) (?:tell me|see|find(?: out)?|answer)\b(?: {_ON})?)?"
    rf"|(?:what )?(?:do|does|did) {_OWN}{_THAT_I_GAVE} (?:{SAY}|have\b)(?: anything)?(?: {_ON})?"
    rf"|what (?:did|have) {WE} (?:writ(?:e|ten)|noted?|saved?|upload(?:ed)?)(?: down)? {_ON}"
    rf"|(?:{ACCORDING_TO}|using) {_OWN}{_THAT_I_GAVE}"
    rf"|(?:is there anything |what(?: is|'s) )?(?:in|from|per) {_MINE}{_THAT_I_GAVE}(?: {_ON})?"
    rf"|^{_OWN} {_ON}"
    rf"|^{_COURTESY}(?:tell me|look up|search for|find out)\b(?: more\b)?(?: {_ON})?"
    r"|please\b)[,:;.]?",
    re.I,
)
_OVERVIEW = re.compile(
    rf"^{_COURTESY}(?:(?:give|write|show|make|provide|tell)(?: me| us)? |what (?:is|are) )?"
    r"(?:an? |the )?(?:(?:short|brief|quick|briefly) )?"
    r"(?:summari[sz]e|sum up|recap|outline|tl;?dr|(?:summary|overview|gist)(?= of|\W*$)"
    r"|(?:key|main) (?:points|ideas|takeaways|findings)|(?:explain )?everything)\b"
    r"(?: (?:of|in|from|about|on)\b)?(?P<named>.*)"
    r"|^what (?:does|do|did) (?P<saying>.{1,200}) (?:say|contain|cover)\W*$"
    r"|^what(?: is|'s| are) (?:(?P<about>.{1,200}) about\W*$|in (?P<inside>.{1,200})$)",
    re.I,
)
_NAMES_VAULT = re.compile(_OWN, re.I)
_QUANTIFIED = re.compile(
    r"\b(?:all|every|each|which|how many|most|newest|latest|oldest|longest|shortest|across)"
    rf"(?: (?:of|in))?(?: {MY}| the)?(?: \w+)? {THINGS}\b"
    rf"|\b(?:topics|themes|subjects)\b.{{0,30}}\b{MY} {THINGS}\b",
    re.I,
)
_REFERS_BACK = re.compile(r"\b(?:it|its|that|this|those|they|them|their|he|she|his|her)\b", re.I)
_PERSONAL = re.compile(
    r"\b(?:my|our|(?:do|did|am|are|was|were|can|may|must|should|have|will) (?:I|we))\b", re.I
)
_LONGEST_PARSED = 2000


@dataclass(frozen=True)
class Request:
    subject: str
    wants_overview: bool
    names_vault: bool
    refers_back: bool
    is_personal: bool


def read_request(text: str) -> Request:
    plain = tidied(text)
    subject = _without_instructions(plain)
    overview = _OVERVIEW.match(plain) or _OVERVIEW.match(subject)
    if overview:
        subject = _without_instructions(overview[overview.lastgroup or 0]).strip(" ?.!\"'“”")
    return Request(
        subject=subject,
        wants_overview=bool(overview),
        names_vault=bool(_NAMES_VAULT.search(plain)),
        refers_back=bool(_REFERS_BACK.search(subject)),
        is_personal=bool(_PERSONAL.search(subject)),
    )


def spans_the_vault(request: str) -> bool:
    """Of a request for the user's documents: it names no topic, or ranges over all of them."""
    return bool(_QUANTIFIED.search(request)) or not topic_terms(read_request(request).subject)


def search_text(text: str) -> str:
    """The text without its instructions, unless it is nothing else."""
    subject = _without_instructions(text)
    return subject if subject != text and terms(subject) else text


def _without_instructions(text: str) -> str:
    # A pasted text is not worded as an instruction, and would be slow to match.
    if len(text) > _LONGEST_PARSED or not _INSTRUCTIONS.search(text):
        return text
    return " ".join(_INSTRUCTIONS.sub(" ", text).split()).strip(" ,:;-")
