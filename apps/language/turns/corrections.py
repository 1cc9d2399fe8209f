"""Turns in which the user says that the last answer was wrong."""

import re

from apps.language.patterns import tidied

# A correction opens the turn; further in, the same words are likelier to be quoted or asked about.
_OPENING_LENGTH = 200
_LEAD_IN = (
    r"(?:(?:no+|nope|nah|hmm+|um+|uh|wait|sorry|actually|well|but|ok|okay|hey|thanks|thank\ you"
    r"|i\ think|i\ believe|i\ am\ afraid|i\ am\ (?:pretty\ )?sure)\W+)*"
)
_ANSWER = (
    r"(?:that|this|it|(?:that|this|your|the)\ (?:last\ |previous\ )?"
    r"(?:answer|reply|response|information|info)|(?:that|this|your)\ (?:figure|number|date))"
)
_DEGREE = r"(?:(?:just|simply|still|all|plain|quite|\w+ly)\ )*"
_WRONG = (
    r"(?:wrong|incorrect|false|untrue|inaccurate|outdated|out\ of\ date|mistaken|a\ mistake"
    r"|nonsense)"
)
_RIGHT = r"(?:right|correct|true|accurate|the\ case|up\ to\ date|what\ i\ (?:asked|meant|said))"
_CLAUSE_END = (
    r"(?=\s*(?:$|[.,;:!–—-])|\ (?:anymore|any\ more|at\ all|though|because|it|the|i|about)\b)"
)
_CORRECTION = re.compile(
    rf"""{_LEAD_IN}(?:
        {_ANSWER}\ (?:is|was|seems|looks|sounds)\ {_DEGREE}
            (?:{_WRONG}|(?:not|no\ longer)\ {_DEGREE}{_RIGHT}){_CLAUSE_END}
      | {_ANSWER}\ (?:can\ not\ be|does\ not\ (?:seem|look|sound))\ {_RIGHT}
      | {_ANSWER}\ (?:does|did)\ not\ answer\ (?:my|the)\ question
      | (?:i\ do\ not\ think)\ {_ANSWER}\ is\ {_RIGHT}{_CLAUSE_END}
      | you\ (?:are|were)\ {_DEGREE}(?:{_WRONG}|not\ {_RIGHT})
      | you\ (?:have\ )?(?:got\ (?:that|this|it)\ wrong|made\ (?:a\ mistake|an\ error|that\ up))
      | (?:{_WRONG}(?:\ answer)?|not\ {_DEGREE}{_RIGHT})\s*(?:$|[.,;!–—]|-\ )
      | c'est\ (?:faux|incorrect) | ce\ n'est\ pas\ (?:correct|vrai|exact)
      | das\ (?:ist\ (?:falsch|nicht\ richtig)|stimmt\ nicht)
      | (?:eso\ )?(?:no\ es\ (?:correcto|cierto)|es\ incorrecto|está\ mal) | (?:isso\ )?está\ errado
      | это\ (?:неверно|неправильно) | 不对|错了|这不对|你错了|違います|間違っています
    )""",
    re.VERBOSE,
)
_SUBJECT = r"(?:it|that|this|they|he|she|(?:the|my|our)(?:\ \w+){1,5}?)"
_IS = r"(?:is|was|are|were|costs?|should\ (?:be|have\ been)|went\ (?:up|down))"
_AT_EASE = r"(?:fine|ok|okay|good|great|all|enough|perfect|not\ (?:needed|necessary)|just\ that)\b"
# The right fact in place of the answer's: "no, it's 950". A question is none.
_COUNTER_CLAIM = re.compile(
    rf"""(?![^.!]*\?)(?:
        {_LEAD_IN}(?:no+|nope|nah|actually|in\ fact|correction)\b\W+{_LEAD_IN}
            (?:{_SUBJECT}\ {_IS}\ (?!{_DEGREE}{_AT_EASE})\S | [$€£]?\d[\d.,]*(?:\ \w+)?\W*$)
      | {_LEAD_IN}(?:it|that)\ (?:(?:is|was)\ (?:actually|in\ fact)|should\ be(?=\ [$€£]?\d))
            \ (?!{_DEGREE}{_AT_EASE})\S
      | {_LEAD_IN}(?:it|that)\ (?:is|was)\ (?:\S+\ ){{0,2}}?[$€£]?\d\S*(?:\ \w+)?,?\ not\ \S
    )""",
    re.VERBOSE,
)
_CONTRACTIONS = (
    (re.compile(r"\b(?:can'?t|cannot)\b"), "can not"),
    (re.compile(r"\b(is|was|are|does|did|do)n'?t\b"), r"\1 not"),
    (re.compile(r"\b(that|it|answer)'?s\b"), r"\1 is"),
    (re.compile(r"\byou'?re\b"), "you are"),
    (re.compile(r"\byou've\b"), "you have"),
    (re.compile(r"\bi'm\b"), "i am"),
)


def is_correction(text: str, *, answers_a_question: bool = False) -> bool:
    """After a question of the assistant's, "no, it's a cat" is only a reply."""
    opening = tidied(text[:_OPENING_LENGTH].lower())
    for contraction, in_full in _CONTRACTIONS:
        opening = contraction.sub(in_full, opening)
    is_counter_claim = not answers_a_question and _COUNTER_CLAIM.match(opening)
    return bool(is_counter_claim or _CORRECTION.match(opening))
