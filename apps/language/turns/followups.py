"""Recognises turns that cannot be understood without the conversation before them.

A wrong "yes" costs one cache miss and a wrong "no" can serve another conversation's answer, so the
rules lean towards yes.
"""

import re
from collections.abc import Callable, Sequence

from apps.language.patterns import ends_of
from apps.language.stop_words import GRAMMAR
from apps.language.turns import references
from apps.language.turns.corrections import is_correction
from apps.language.words import Words, read_words, text_at

# Whether a turn is on the subject of any of the earlier ones.
Relatedness = Callable[[str, Sequence[str]], bool]

_ON_THE_CONVERSATION = re.compile(
    r"""^\W*(?:and|but|so|then|also|or|now|yes|no|same|(?:what|how)\ about|what\ if)\b
    | \b(?:i|you|we)(?:\ (?:have|had|just|already|were|was|been)|'ve)*
      \ (?:said|told|mentioned|meant|discussed|talked|talking|discussing|suggested|listed)\b
    | \b(?:i|you)\ just\ (?:asked|wrote|gave)\b
    | \b(?:did|have)\ (?:i|you|we)\ (?:just\ )?(?:say|tell|ask|mention|mean|discuss|talk|write)\b
    | \b(?:previous|last|earlier|first|your|above)
      \ (?:answer|question|message|reply|response|point|suggestion)\b
    | \b(?:this|our)\ (?:conversation|chat|discussion)\b | \b(?:the|as|from|see)\ above\b
    | \b(?:what(?:'?s|\ is|\ was)|know|remember)\ my\ (?:name|age|job|favou?rite)\b
    | \b(?:who\ am\ i|how\ old\ am\ i|where\ do\ i\ (?:live|work))\W*$
    | \b(?:if\ so|if\ not|in\ that\ case|the\ same\ (?:for|in|with|thing)|the\ rest)\b
    | \b(?:too|again|then|as\ well|compare|differ)\W*$
    | (?<!each\ )\b(?:other|another)\b(?!.*\b(?:than|besides)\b) | \bsimilar\b(?!.*\bto\b)
    | ^\W*(?:tell\ me|say)\ more\b | ^\W*are\ there\ any(?:\ \w+){1,2}\W*$
    | \b(?:the|any)\ (?:\w{3,}est|best|most\ \w+|related)\ (?:ever|in|to|on|and)\b
    | \bthe\ (?:\w+\ )?(?:differences?\ (?:with|from)|(?:effects?|impacts?)\ on)\b(?!.*\bof\b)
    | \b(?:the\ \w+|that|this|each)\ one\b | \b(?:step|option|point|item|number)\ \#?\d\W*$
    | ^\W*(?:what|which)\ (?:one|kinds?|types?|sorts?)\ (?:should|is|are|do|does|would|can)\b
    | ^\W*(?:in|for|with|without|as|at|on|from)(?:,?\ \w+){1,3}\W*$
    | ^\W*(?:answer|reply|respond|say|translate|rewrite)\ (?:in|to|into)\b
    | 它|他|她|这|那|呢|继续|それ|その|これ|この|あれ|続け|그것|그거|계속
    | \b(?:он|она|они|это|его|её|их|а)\b""",
    re.VERBOSE,
)
_ON_THE_ASSISTANT = re.compile(
    r"(?:(?:who|what) are you|what can you (?:do|help me with)|how can you help me)\W*"
)
_INSTRUCTIONS = frozenset({"explain", "describe", "compare", "list", "write", "summarise"})
_DEFINING = frozenset({"what is", "what are", "what was", "who is", "who are", "who was"})
_SHORT_FOREIGN_TURN = 5
_SHORT_UNSPACED_TURN = 6
_TOPICS_ENOUGH = 5
_TURNS_IN_VIEW = 4
_END_LENGTH = 300


def leans_on(question: str, history: Sequence[str], is_related: Relatedness) -> bool:
    """`history` holds the user's earlier turns, oldest first."""
    if not history:
        return False
    if is_bare(question):
        return True
    text = ends_of(question, _END_LENGTH)
    words = read_words(text)
    if not _is_an_english_sentence(words):
        return _is_a_fragment(text, words)
    has_topic = any(map(references.is_topic, words))
    return has_topic and _leaves_the_subject_unsaid(text, words, history, is_related)


def is_bare(question: str) -> bool:
    """In a conversation, it says too little to be about anything else."""
    words = read_words(ends_of(question, _END_LENGTH))
    return references.lacks_an_object(words) or is_incomplete(question)


def is_incomplete(question: str) -> bool:
    """Its own words show that it needs an earlier turn, whatever that turn was."""
    text = ends_of(question, _END_LENGTH)
    words = read_words(text)
    if is_correction(text) or _ON_THE_CONVERSATION.search(text.lower()):
        return True
    if references.points_back(words):
        return True
    if _is_an_english_sentence(words) and references.leaves_a_gap(words):
        return True
    has_topic = any(map(references.is_topic, words))
    return not has_topic and not _ON_THE_ASSISTANT.fullmatch(text.lower())


def is_self_contained(question: str) -> bool:
    """Complete, and with nothing such as "the expedition" or "symptoms" that asks: of what?"""
    words = read_words(ends_of(question, _END_LENGTH))
    has_aspect = any(word.key in references.ASPECTS for word in words)
    return not (has_aspect or references.bare_definites(words) or is_incomplete(question))


def _is_an_english_sentence(words: Words) -> bool:
    return text_at(words, 0) in _INSTRUCTIONS or any(
        word.text in GRAMMAR and (len(word.text) > 2 or word.text == "is") for word in words
    )


def _is_a_fragment(text: str, words: Words) -> bool:
    if len(words) == 1 and not text.isascii():
        return len(words[0].text) <= _SHORT_UNSPACED_TURN
    if len(words) < _SHORT_FOREIGN_TURN or words[0].text in references.FOREIGN_OPENERS:
        return True
    return any(word.text in references.FOREIGN_PRONOUNS for word in words)


def _leaves_the_subject_unsaid(
    text: str, words: Words, history: Sequence[str], is_related: Relatedness
) -> bool:
    """A short turn that stays on the conversation's subject and does not name it in full."""
    topics = [word for word in words if references.is_topic(word)]
    if len(topics) >= _TOPICS_ENOUGH or _asks_for_a_definition(words):
        return False
    if _is_about_a_name(words) or _is_a_whole_task(words, len(topics)):
        return False
    earlier = [ends_of(turn, _END_LENGTH) for turn in (history[0], *history[1:][-_TURNS_IN_VIEW:])]
    said = {word.key for turn in earlier for word in read_words(turn)}
    if restated := {word.key for word in topics} & said:
        return restated <= references.bare_definites(words)
    return is_related(text, earlier)


def _asks_for_a_definition(words: Words) -> bool:
    opening = " ".join(word.text for word in words[:2])
    rest = [word for word in words[2:] if word.text not in {"a", "an"}]
    is_a_term = all(word.has_meaning and word.key not in references.ASPECTS for word in rest)
    return opening in _DEFINING and is_a_term and any(map(references.is_topic, rest[:1]))


def _is_about_a_name(words: Words) -> bool:
    """After "the", a name is often local to the conversation: the Museum of Art."""
    first = next((position for position, word in enumerate(words) if word.is_name), None)
    return first is not None and text_at(words, first - 1) != "the"


def _is_a_whole_task(words: Words, topic_count: int) -> bool:
    """A how-to with its verb and its object."""
    asks_how = text_at(words, 0) == "how" and text_at(words, 2) == "i"
    has_aspect = any(word.key in references.ASPECTS for word in words)
    return asks_how and topic_count >= 2 and not has_aspect
