"""The greeting before a question, and the thanks and signature after it. Model-written."""

import re

from apps.language.remembering import remembered
from apps.language.tokens import words

_NAME = r"(?-i:[A-Z][^\W\d_]*\.?(?:[ '-][A-Z][^\W\d_]*\.?){0,2})"
_GREETING = r"(?:hi(?:ya)?|hello|hey|dear|greetings|good (?:morning|afternoon|evening|day))"
_ANYONE = (
    r"(?: (?:there|again|all|everyone|everybody|guys|folks|sirs?|or|madam|doctor|customer"
    r"|support|service|team)){0,3}"
)
_OPENINGS = (
    rf"{_GREETING}(?: {_NAME})??{_ANYONE}(?: ?[,!.:\n]+| [-–—] )",
    rf"{_GREETING}{_ANYONE} (?=(?:what|where|when|which|who|why|how|can|could|do|i)\b)",
    r"(?:(?:just )?(?:a )?quick question|i have a (?:quick )?question|excuse me|ok(?:ay)?"
    r"|sorry(?: to (?:bother|trouble) you)?|thanks|thank you"
    r"|(?:i )?hope (?:you(?: are|['’]re)|all is) (?:doing )?well)[,!.:]+(?: but\b)?",
    r"(?:please|pls|plz)\b,?",
)
_THANKS = (
    r"(?:(?:many )?thanks|thank (?:you|u)|thx)(?: (?:a lot|(?:so|very) much|again|in advance"
    r"|for (?:your|the|any) (?:help|time))){0,2}"
)
_FAREWELL = (
    rf"(?:{_THANKS}|cheers|tia|(?:(?:with )?(?:best|kind|warm) )?regards|best(?: wishes)?(?=[,\n])"
    r"|all the best|(?:yours )?sincerely|please (?:help|advise)|any help (?:is |would be )?"
    r"appreciated|much appreciated|sent from my \w+)\b"
)
# A title, a firm, an address or a number. A line in ordinary words may change the question.
_DETAIL = r"(?:(?-i:[^\sa-z?])[^\s?]*|\S+@\S+|(?:www\.|https?:)\S+|of|and|at)"
_DETAILS = rf"(?:\n+{_DETAIL}(?: {_DETAIL}){{0,7}} ?){{0,5}}"
_SIGNATURE = rf"(?:[ ,.!\n–—-]+(?:{_NAME}|(?<=[,\n-] )\w+){_DETAILS})?"
_CLOSINGS = (
    rf"(?:(?<=[?.!\n])|,)\s*{_FAREWELL}{_SIGNATURE}",
    # With no mark before it, it may be what is asked about: "the French for please".
    rf"(?<!\bfor)(?<!\bsay)(?<!\bof)(?<!\bword)(?<!\bto),? (?:please|pls|plz|{_THANKS})",
)
_OPENING = re.compile(rf"(?:(?:{'|'.join(_OPENINGS)})\s*){{1,4}}", re.IGNORECASE)
_CLOSING = re.compile(rf"(?:{'|'.join(_CLOSINGS)})[\s?.!:)]*\Z", re.IGNORECASE)
# After "Proofread this:", a sign-off is part of what is asked about.
_MATERIAL = re.compile(r"\w:\s")
_THANKFUL = {"thanks", "thank", "thx", "ty", "cheers", "appreciate", "appreciated"}
_SATISFIED = """
    helps helped helpful useful great perfect awesome brilliant excellent nice cool good lovely
    wonderful amazing clear got understood sense answers answered needed noted ok okay
"""
_AROUND_THANKS = """
    that this it thats its was is you your u so very much a lot really for the help answer info
    all makes my me question what i just exactly now again many mate super and bye
"""
_PLEASANTRY = re.compile(
    r"(?:(?<=thanks)|(?<=thank you)) for (?:the|your|\w+ing)"
    r"(?: (?!and\b|but\b|now\b|wh|how\b)\w+){,2}(?= ?(?:[^\w\s]|\Z))"
    r"|\b(?:(?:ill|i will|will) (?:do|try)|have a \w+ (?:day|weekend|one)|(?:youre|are) the best)\b"
)
# People leave out the question mark.
_ASKS = re.compile(r"\bwhat\b(?! (?:i|a)\b)|(?<!that )(?<!this )\b(?:is|was) (?:it|that|this)\b")
_ONLY_A_GREETING = re.compile(rf"\W*{_GREETING}{_ANYONE}\W*", re.IGNORECASE)
_LONGEST_THANKS = 120
_LONGEST_CLOSING = 400
_MOST_CLOSINGS = 3


@remembered
def only_thanks(message: str) -> bool:
    """ "Thanks, that helps" and "Perfect, got it" ask for nothing."""
    if len(message) > _LONGEST_THANKS or "?" in message:
        return False
    text = _PLEASANTRY.sub("", re.sub("['’]", "", message.casefold()))
    said = set(words(text)) - set(_AROUND_THANKS.split())
    return bool(said) and said <= _THANKFUL.union(_SATISFIED.split()) and not _ASKS.search(text)


def only_greets(message: str) -> bool:
    return _ONLY_A_GREETING.fullmatch(message) is not None


def without_courtesies(message: str) -> str:
    """The message itself if it holds nothing else."""
    text = message.replace("\r\n", "\n").strip()
    if opening := _OPENING.match(text):
        text = text[opening.end() :]
    for _ in range(_MOST_CLOSINGS):
        if not (closing := _CLOSING.search(text, max(len(text) - _LONGEST_CLOSING, 0))):
            break
        if _MATERIAL.search(text, 0, closing.start()):
            break
        text = text[: closing.start()].rstrip()
    return text if any(map(str.isalnum, text)) else message
