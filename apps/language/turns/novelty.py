"""Requests for something new, whose answer is meant to differ each time. English only."""

from apps.language.patterns import any_of, read_ends

_TO_YOU = (
    r"(?:^|(?<=[.!?,:] ))"
    r"(?:(?:can|could|would|will) you |please |i (?:need|want|would like) (?:you to )?|i'd like "
    r"|help me |let's |now |just )*"
)
_MAKE = (
    r"(?:write|compose|draft|create|generate|make|give|tell|share|suggest|say|sing|think of|need"
    r"|got|know|have)"
)
_CREATIVE = (
    r"(?:poems?|poetry|haikus?|limericks?|sonnets?|verses?|rhymes?|songs?|lyrics|raps?|stor(?:y|ies)"
    r"|tales?|fables?|jokes?|puns?|riddles?|slogans?|taglines?|mottos?|captions?|toasts?|tweets?"
    r"|ideas|names? (?:for|ideas)|nicknames?|usernames?|passwords?|passphrases?|uuids?|guids?"
    r"|fun facts?|trivia|quiz(?:zes)?|compliments?|something \w+)\b"
)
_SOMETHING_NEW = any_of(
    rf"{_TO_YOU}{_MAKE}(?: \S+){{0,6}}? {_CREATIVE}",
    rf"{_TO_YOU}(?:invent|make up|come up with|brainstorm|imagine|improvise|surprise me|shuffle)\b",
    rf"{_TO_YOU}(?:roll|flip|toss|throw) (?:a|an|the|\w+) (?:\S+ )?(?:die|dice|coins?|d\d+)\b",
    rf"{_TO_YOU}(?:pick|choose|draw|think of) (?:me )?(?:a|an|any|\d+) (?:\w+ )?(?:number|card)",
    rf"{_TO_YOU}(?:{_MAKE}|pick|choose|name|show|list|draw)(?: \S+){{0,6}}? random(?:ly)?\b",
    rf"{_TO_YOU}(?:{_MAKE}|pick|name|show|try|do)(?: me| us)?"
    r" (?:another|one more|an? (?:different|new|fresh)|something (?:else|different|new))\b",
    r"^(?:an? )?(?:random \w+(?: \w+){0,4}$|another(?: \w+){0,3}$|one more\b|different one\b)",
    r"(?:how|what) about (?:another|a different) ",
)
# A program that makes random things is itself the same each time.
_A_PROGRAM = any_of(r"(?:function|script|program|code|query|regex|algorithm|class|method)\b")


def asks_for_something_new(question: str) -> bool:
    text = read_ends(question)
    return bool(_SOMETHING_NEW.search(text)) and not _A_PROGRAM.search(text)
