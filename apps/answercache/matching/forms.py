"""What a question asks for, whom it is about, and when: all told by its grammar words."""

from itertools import groupby

from apps.answercache.matching import lexicon
from apps.answercache.matching.alignment import Alignment, Side

_OPEN = {"what": "what", "which": "what", "who": "who", "whom": "who", "whose": "whose"} | {
    word: word for word in ("when", "where", "why", "how")
}
_CLOSED = {
    verb: form
    for form, verbs in {
        "can": "can could may",
        "should": "should shall",
        "must": "must",
        "will": "will would",
        "is": "is are am do does",
        "was": "was were did has have had",
    }.items()
    for verb in verbs.split()
}
_PERSONS = {
    word: person
    for person, words in {
        "i": "i me my mine myself we us our ours ourselves",
        "you": "you your yours yourself yourselves",
        "they": "they them their theirs themselves",
    }.items()
    for word in words.split()
}
_TENSES = {
    verb: tense
    for tense, verbs in {
        "past": "was were did had",
        "present": "is are am do does can",
        "future": "will",
        "advice": "should must ought",
    }.items()
    for verb in verbs.split()
}
_FRAGMENT = "fragment"


def form_of(side: Side) -> str:
    """A question word, the verb that opens a yes-or-no question, or "fragment"."""
    opener = next((word.text for word in side.words if word.text in _OPEN | _CLOSED), None)
    if opener in _OPEN:
        return _OPEN[opener]
    if side.text_at(0) in _CLOSED:
        return _CLOSED[side.text_at(0)]
    return next((_OPEN[word.text] for word in side.words if word.text in _OPEN), _FRAGMENT)


def tense_of(side: Side) -> str | None:
    return next((_TENSES[word.text] for word in side.words if word.text in _TENSES), None)


def ask_for_different_things(alignment: Alignment) -> bool:
    if form_of(alignment.cached) != form_of(alignment.asked):
        return not any(_can_stand_for(side, form_of(other)) for side, other in alignment.both_ways)
    cached, asked = (_question_words(side) for side in alignment.sides)
    return cached != asked


def concern_different_people(alignment: Alignment) -> bool:
    """ "How do you ..." means "how do I ...", but "what is your name" is not about mine."""
    cached, asked = (_persons(side) for side in alignment.sides)
    if cached == asked:
        return False
    if cached and asked:
        is_generic = len(cached) == len(asked) == 1 and "they" not in cached + asked
        return not (is_generic and all(map(_asks_how_to, alignment.sides)))
    owns = any(
        word.text in {"my", "our", "your"} for side in alignment.sides for word in side.words
    )
    return owns and not any(map(_asks_how_to, alignment.sides))


def _can_stand_for(side: Side, form: str) -> bool:
    if form_of(side) == _FRAGMENT:
        return form in {"what", "who", "how"}
    nouns = lexicon.ASKS_FOR.get(form, frozenset())
    return form_of(side) == "what" and any(word.key in nouns for word in side.extra())


def _question_words(side: Side) -> set[str]:
    """Those that can add a second question; "who" and "which" mostly open a relative clause."""
    return {word.text for word in side.words} & {"when", "where", "why", "how"}


def _persons(side: Side) -> list[str]:
    persons = (_PERSONS[word.text] for word in side.words if word.text in _PERSONS)
    return [person for person, _ in groupby(persons)]


def _asks_how_to(side: Side) -> bool:
    verbs = {"to", "do", "can", "should", "could", "would"}
    return side.text_at(0) in {"how", "where"} and side.text_at(1) in verbs
