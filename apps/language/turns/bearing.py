"""Whether something that the user said earlier could change the answer to a later question.

An instruction, or a fact about the user, may bear on anything: "I live in Ghent" shares no word
with "What is the drinking age?". So only questions, keywords and courtesies count as harmless.
"""

import re

from apps.language.keywords import is_foreign, topic_terms
from apps.language.normalize import fold_prose, normalize
from apps.language.patterns import any_of
from apps.language.sentences import sentences
from apps.language.turns.yes_or_no import read_consent

# Anything longer is likely to be pasted material.
_LONGEST_PLAIN = 400
_MOST_KEYWORDS = 8
_COURTESIES = (
    r"(?:(?:and|but|so|also|then|now|ok|okay|well|oh|hi|hello|hey|thanks|thank you|wow|great|good"
    r"|cool|interesting|i see|got it|sorry|by the way|for explaining|for that)\b\W*)*"
)
_COURTESY = re.compile(_COURTESIES)
_ASKS = re.compile(
    _COURTESIES
    + r"""(?:
        (?:(?:in|on|at|to|for|from|by|with|during)\ )?
        (?:what|which|who|whom|whose|where|why|how|when(?!\ (?:i|we|you)\b))\b
      | (?:is|are|was|were|does|did|do(?!\ not\b|n't)|can|could|should|will|would|has|have|may)
        (?:n't)?\b
      | (?:please\ )?(?:tell\ me|more\ (?:about|on)|describe|explain|define|compare|list)\b
      | i(?:'d|\ would|\ also|\ just)*\ (?:wonder|mean|meant
          |(?:want|like|love|need)\ to\ (?:know|learn|understand|hear|ask))\b
    )""",
    re.VERBOSE,
)
_INSTRUCTS = any_of(
    r"(?:from now on|going forward|henceforth|(?:your|all|every|each) (?:answers?|repl(?:y|ies)))",
    r"(?:answer|reply|respond|speak|talk|continue|switch|write) (?:only )?(?:in|to|as|like|with)\b",
    r"(?:assum|suppos|pretend|imagin|remember|given that|now that|you know that|what if)",
    r"you (?:please )?(?:always|never|only|stop|keep|be|use|avoid|call me|not)\b",
    r"(?:everything|answers|replies|responses)\b",
    r"^(?:(?:can|could|would|will) you|please|list|explain|describe|do (?:it|that|this))\b"
    r"(?!.* about ).* in (?:\w+ )?\w+$",
)
_DESCRIBES_THE_ASKER = any_of(
    r"(?:i'm|i am|we're|we are)(?! (?:\w+ )?(?:wondering|curious|asking|interested|talking))\b",
    r"(?<!do )(?<!can )(?<!should )(?<!did )(?<!will )(?<!would )(?<!could )"
    r"(?:i|we) (?:\w+ly )?(?:have|live|work|own|use|prefer|earn|pay|weigh|speak|eat|run)\b",
    r"(?:i've|we've|like me|^as an? )",
    r"(?:^|, |know )(?:my|our) (?:\w+ ){1,3}(?:is|are|has|have|was|were)\b",
)
# Without a question, any of these makes a statement or an order of what could be keywords.
_SAYS_SOMETHING = any_of(
    r"(?:i|we|you|my|our|me|it|he|she|they|that|this|there)\b",
    r"(?:is|are|was|were|has|have|had|will|must|should|be|do|does|did|don't|not|no|never)\b",
    r"(?:only|always|please|instead|too|less|more|keep|stop|avoid|make|call|act|\w+ed|\w+er$)\b",
    r"^(?:use|in|with|without|like|as)\b|^\S+ (?:in|to|from|at|with)\b|here$",
    r"\w+s (?:the|a|an|me|us)\b",
    r"(?:costs?|means?|takes?|needs?|weighs?|opens?|closes?|starts?|ends?|went|rose|fell)\b",
)
_OWN = any_of(r"(?:my|our|mine|ours)\b")
_FIGURE = re.compile(r"\d")
# Two digits or more, and no year.
_AMOUNT = re.compile(r"(?<![\w-])(?!(?:1[0-9]|20)\d\d\b)\d\d[\d.,]*\b")


def may_bear_on(earlier: str, question: str, *, is_reply: bool = False) -> bool:
    """`is_reply`: the assistant had asked something, so even "yes" or "a beagle" tells a fact."""
    if not earlier.strip() or normalize(earlier) == normalize(question):
        return False
    if is_reply and not _only_asks(earlier):
        return True
    if read_consent(earlier) is not None:
        return False
    said = fold_prose(earlier)
    if len(earlier) > _LONGEST_PLAIN or is_foreign(earlier) or not _is_latin(said):
        return True
    if _INSTRUCTS.search(said) or _DESCRIBES_THE_ASKER.search(said) or _AMOUNT.search(said):
        return True
    # Capitals tell the splitter where a sentence starts, and people type without them.
    if not all(_only_asks(each) or _is_keywords(each) for each in sentences(earlier.title())):
        return True
    # "What do I feed my 40 kg dog?" tells a fact on the way.
    asked = fold_prose(question)
    may_tell_a_fact = _FIGURE.search(said) or (_OWN.search(said) and _OWN.search(asked))
    return bool(may_tell_a_fact and topic_terms(said) & topic_terms(asked))


def _is_latin(text: str) -> bool:
    return not any(letter > "\u024f" for letter in text if letter.isalpha())


def _only_asks(sentence: str) -> bool:
    text = fold_prose(sentence)
    if _ASKS.match(text) or _COURTESY.fullmatch(text):
        return True
    # "It went up, is that legal?" tells before it asks.
    before, comma, _ = text.partition(",")
    return sentence.endswith("?") and not (comma and _SAYS_SOMETHING.search(before))


def _is_keywords(sentence: str) -> bool:
    """As typed into a search box."""
    text = fold_prose(sentence)
    is_short = len(text.split()) <= _MOST_KEYWORDS
    return is_short and not (_FIGURE.search(text) or _SAYS_SOMETHING.search(text))
