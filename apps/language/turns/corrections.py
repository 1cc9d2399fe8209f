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
_NO = rf"{_LEAD_IN}(?:no+|nope|nah|correction)\b\W+{_LEAD_IN}"
_ACTUALLY = rf"{_LEAD_IN}(?:actually|in\ fact)\b\W+{_LEAD_IN}"
_IT_IS = r"(?:it|that)\ (?:is|was)"
_FIGURE = r"(?:\S+\ ){0,2}?[$€£]?\d"
# The right figure in place of the answer's: "no, it's 950".
_OTHER_FIGURE = re.compile(
    rf"""(?:{_NO}|{_ACTUALLY})(?:{_SUBJECT}\ {_IS}\ {_FIGURE} | [$€£]?\d[\d.,]*(?:\ \w+)?\W*$)
      | {_LEAD_IN}(?:{_IT_IS}\ (?:actually|in\ fact)|(?:it|that)\ should\ be)\ {_FIGURE}
      | {_LEAD_IN}{_IT_IS}\ {_FIGURE}\S*(?:\ \w+)?,?\ not\ \S""",
    re.VERBOSE,
)
# Or a few words that name the right thing, and do not judge the answer: "no, it's Canberra".
_OTHER_THING = re.compile(
    rf"""(?:{_NO}{_SUBJECT}\ {_IS} | {_ACTUALLY}it\ (?:is|was) | {_LEAD_IN}it\ is\ actually)
    \ (?!{_DEGREE}(?:{_RIGHT}|fine|ok|okay|good|great|all|enough|perfect|helpful|useful|clear
        |interesting|very|so|pretty|not|it|for|what|my)\b)
    [\w'-]+(?:\ [\w'-]+){{0,2}}(?:\W*$|,?\ not\ \S)""",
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
    if _CORRECTION.match(opening):
        return True
    names_another = not answers_a_question and _OTHER_THING.match(opening)
    return "?" not in text and bool(names_another or _OTHER_FIGURE.match(opening))
