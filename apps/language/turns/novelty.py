"""Requests for something new, whose answer is meant to differ each time. English only."""

from apps.language.patterns import any_of, read_ends
from apps.language.remembering import remembered

_TO_YOU = (
    r"(?:^|(?<=[.!?,:] ))"
    r"(?:(?:can|could|would|will) you |please |i (?:need|want|would like) (?:you to )?|i'd like "
    r"|help me |let's |now |just |hi |hey |hello |ok )*"
)
_MAKE = (
    r"(?:write|compose|draft|create|generate|make|give|tell|share|suggest|say|sing|think of|need"
    r"|got|know|have|recommend)"
)
_CREATIVE = (
    r"(?:poems?|poetry|haikus?|limericks?|sonnets?|verses?|rhymes?|songs?|lyrics|raps?|stor(?:y|ies)"
    r"|tales?|fables?|jokes?|puns?|riddles?|slogans?|taglines?|mottos?|captions?|toasts?|tweets?"
    r"|ideas|names? (?:for|ideas)|nicknames?|usernames?|passwords?|passphrases?|uuids?|guids?"
    r"|fun facts?|trivia|quiz(?:zes)?|compliments?|something \w+)\b"
)
# What is asked for is the verb's own object: not "how to reset my password", nor "a function that".
_UP_TO_OBJECT = (
    r"(?: (?!(?:how|what|why|where|when|if|about|to|that|which|the|my|our|your|this|for|on|in"
    r"|function|script|program|code)\b)\S+){0,6}? "
)
_SOMETHING_NEW = any_of(
    rf"{_TO_YOU}{_MAKE}{_UP_TO_OBJECT}{_CREATIVE}",
    rf"{_TO_YOU}(?:invent|make up|come up with|brainstorm|imagine|improvise|surprise me|shuffle)\b",
    rf"{_TO_YOU}(?:roll|flip|toss|throw) (?:a|an|the|\w+) (?:\S+ )?(?:die|dice|coins?|d\d+)\b",
    rf"{_TO_YOU}(?:pick|choose|draw|think of) (?:me )?(?:a|an|any|\d+) (?:\w+ )?(?:number|card)",
    rf"{_TO_YOU}(?:{_MAKE}|pick|choose|name|show|list|draw){_UP_TO_OBJECT}random(?:ly)?\b",
    rf"{_TO_YOU}(?:{_MAKE}|pick|name|show|try|do)(?: me| us)?"
    r" (?:another|one more|an? (?:different|(?:new|fresh) one)|something (?:else|different|new))\b",
    r"^(?:a random \w+|random (?:number|word|name|fact)|another(?: \w+){0,3}$|one more\b)",
    rf"^(?:an? )?different one\b|^an? (?:\w+ )?{_CREATIVE} (?:about|on|for)\b",
    r"(?:how|what) about (?:another|a different) ",
)


@remembered
def asks_for_something_new(question: str) -> bool:
    return bool(_SOMETHING_NEW.search(read_ends(question)))
