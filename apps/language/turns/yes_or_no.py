"""Reads a plain yes or no. A message that goes on to say anything else is neither."""

import re

from apps.language.own_documents.grammar import LOOK_IN, MY, THINGS
from apps.language.tokens import words

_MAX_REPLY_CHARS = 120

_THEM = rf"(?:them(?: all)?|it|those|these|that|(?:{MY}|the|those|these|that) {THINGS})"
_REVIEW = rf"(?:(?:{LOOK_IN}|open|include|look)(?: {_THEM})?(?: out)?)"
_PHRASES = {
    "no": r"no+|n|nope|nah|no way|not (?:now|right now|really|this time|today|needed|necessary)"
    rf"|no need(?: to(?: {_REVIEW})?)?|(?:dont|do not)(?: bother| do (?:it|that)| {_REVIEW})?"
    rf"|never ?mind|skip(?: {_THEM})?|leave {_THEM}|(?:maybe )?later|(?:id )?rather not"
    r"|(?:ill )?pass|i (?:dont|do not) (?:want|need) (?:that|it|them|you to)"
    r"|(?:that|it) (?:wont be|isnt) (?:necessary|needed)"
    r"|(?:absolutely|definitely|certainly|of course) not|decline|nein|non",
    "yes": r"yes+|y|yeah|yea|yep|yup|sure(?: thing)?|of course|absolutely|definitely|certainly"
    r"|go (?:ahead|on|for it)|(?:lets )?do(?: it| that| so)?|why not|sounds good|good idea|proceed"
    rf"|(?:lets )?{_REVIEW}|(?:take|have) a look(?: at {_THEM})?|accept|i (?:would|do)"
    r"|(?:id like|i would like|i want) you to|you (?:can|may)|sounds great|affirmative"
    r"|id like that|(?:that would|thatd) (?:be (?:great|good|helpful|nice)|help)|ja|oui|s[ií]",
    "content": r"(?:this|that|it|the answer|your answer)(?: is|s) (?:fine|enough|ok|okay|all)"
    r"|(?:im|i am|were|all) (?:good|fine|set|ok|okay)",
    "willing": r"k|ok|okay|alright|all right|please|pls",
    "thanks": r"(?:thanks|thank you)(?: a lot| (?:so|very) much)?|thx|cheers|great",
    "filler": r"and|but|then|now|for now|for me|though|anyway|oh|um|hmm|well|actually|just",
}
_PHRASE = {kind: re.compile(rf"(?:{pattern}) ") for kind, pattern in _PHRASES.items()}
# These say nothing alone: "check the weather" is a new request, and "yes, check the lease" is not.
_AFTER_A_PLAIN_WORD = re.compile(
    rf"(?P<yes>(?:yes|yeah|yep|sure)(?: please)? {_REVIEW} (?:my|the|that) \w+(?: \w+)?)"
    r"|no(?: thanks| thank you)? "
    r"(?:just answer(?: \w+){,3}|keep it general|(?:\w+ ){1,3}is (?:fine|enough))"
)
_THUMBS = str.maketrans({"👍": " yes ", "👎": " no ", "'": "", "’": ""})


def read_consent(text: str) -> bool | None:
    if len(text) > _MAX_REPLY_CHARS:
        return None
    said = words(text.casefold().translate(_THUMBS))
    if reply := _AFTER_A_PLAIN_WORD.fullmatch(" ".join(said)):
        return reply["yes"] is not None
    kinds = _kinds_of_phrase("".join(f"{word} " for word in said))
    if firm := kinds & {"yes", "no"}:
        return "yes" in firm if len(firm) == 1 else None
    if "content" in kinds:
        return False
    # "OK" takes the offer up, but "OK, thanks" only closes the exchange.
    return True if "willing" in kinds and "thanks" not in kinds else None


def _kinds_of_phrase(text: str) -> set[str]:
    """Empty unless the whole text is made of known phrases. The longest match is taken."""
    kinds: set[str] = set()
    position = 0
    while position < len(text):
        ends = {kind: _longest(pattern, text, position) for kind, pattern in _PHRASE.items()}
        kind = max(ends, key=ends.__getitem__)
        if ends[kind] == position:
            return set()
        kinds.add(kind)
        position = ends[kind]
    return kinds


def _longest(pattern: re.Pattern[str], text: str, start: int) -> int:
    if not pattern.match(text, start):
        return start
    return next(end for end in range(len(text), start, -1) if pattern.fullmatch(text, start, end))
