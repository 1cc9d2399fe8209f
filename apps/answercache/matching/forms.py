"""What a question asks for, whom it is about, and when: all told by its grammar words."""

from itertools import groupby

from apps.answercache.matching.alignment import Alignment, Side
from apps.language import lexicon
from apps.language.words import Kind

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
        "duty": "must ought",
    }.items()
    for verb in verbs.split()
}
_FRAGMENT = "fragment"


def form_of(side: Side) -> str:
    """A question word, the verb that opens a yes-or-no question, or "fragment"."""
    texts = [word.text for word in side.words]
    if texts[:1] == ["what"] and texts[1:2] in (["does"], ["do"]) and texts[-1] == "do":
        return "what it does"
    for position, text in enumerate(texts):
        if text in _OPEN:
            return _OPEN[text]
        if text in _CLOSED and (position == 0 or side.text_at(position + 1) in {"i", "you", "we"}):
            return _CLOSED[text]
    return _FRAGMENT


def is_fragment(side: Side) -> bool:
    return form_of(side) == _FRAGMENT


def tense_of(side: Side) -> str | None:
    return next((_TENSES[word.text] for word in side.words if word.text in _TENSES), None)


def ask_for_different_things(alignment: Alignment) -> bool:
    """An answer to "which is best, and why?" serves "which is best?", but not the reverse."""
    if form_of(alignment.cached) != form_of(alignment.asked):
        return not any(_can_stand_for(side, form_of(other)) for side, other in alignment.both_ways)
    cached, asked = (_question_words(side) for side in alignment.sides)
    return not asked <= cached


def concern_different_people(alignment: Alignment) -> bool:
    """ "How do you ..." means "how do I ...", but "what is your name" is not about mine."""
    cached, asked = (_persons(side) for side in alignment.sides)
    if cached == asked:
        return False
    if cached and asked:
        is_generic = len(cached) == len(asked) == 1 and "they" not in cached + asked
        return not (is_generic and all(map(_asks_for_advice, alignment.sides)))
    return any(map(_asks_about_a_possession, alignment.sides))


def concern_different_times(alignment: Alignment) -> bool:
    """Tense is loose in a how-to question, and in one about a fixed fact: who is the first."""
    tenses = {tense_of(side) for side in alignment.sides} - {None}
    if len(tenses) < 2 or all(map(asks_how_to, alignment.sides)):
        return False
    if tenses == {"past", "present"}:
        words = alignment.asked.words
        return not any(word.kind is Kind.NUMBER or word.key in lexicon.TIMELESS for word in words)
    return "past" in tenses or "duty" in tenses


def _can_stand_for(side: Side, form: str) -> bool:
    if form_of(side) == _FRAGMENT:
        return form in {"what", "who", "how"}
    if {form_of(side), form} == {"can", "is"}:
        return not _persons(side)
    nouns = lexicon.ASKS_FOR.get(form, frozenset())
    return form_of(side) == "what" and any(word.key in nouns for word in side.extra())


def _question_words(side: Side) -> set[str]:
    """Those that can add a second question; "who" and "which" mostly open a relative clause."""
    return {word.text for word in side.words} & {"when", "where", "why", "how"}


def _persons(side: Side) -> list[str]:
    persons = (_PERSONS[word.text] for word in side.words if word.text in _PERSONS)
    return [person for person, _ in groupby(persons)]


def _asks_about_a_possession(side: Side) -> bool:
    return side.text_at(0) in {"what", "who"} and side.text_at(2) in {"my", "our", "your"}


def _asks_for_advice(side: Side) -> bool:
    return asks_how_to(side) or "should" in {side.text_at(0), side.text_at(1)}


def asks_how_to(side: Side) -> bool:
    verbs = {"to", "do", "can", "should", "could", "would"}
    return side.text_at(0) in {"how", "where"} and side.text_at(1) in verbs
