"""What a question asks for: a count, a time, a person, and the words around the blank."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from apps.encyclopedia.integrity.claims import is_substance
from apps.language.stop_words import QUESTION_WORDS
from apps.language.words import Kind, Word, Words


class Sort(Enum):
    AMOUNT = auto()
    TIME = auto()
    NAME = auto()
    THING = auto()


_WHICH = r"(?:what|which)(?: (?:is|was) the)?(?: \w+)??"
_SORTS = {
    Sort.AMOUNT: r"how (?:many|much|long|old|far|tall|high|big|large|often|fast|deep|wide|heavy)"
    rf"|{_WHICH} (?:percent|percentage|number|amount|price|cost|size|age|rate|score|population)",
    Sort.TIME: rf"when|{_WHICH} (?:years?|date|day|month|decade|century)",
    Sort.NAME: rf"who|whom|whose|where|{_WHICH} (?:name|person|city|town|country|company|team)",
    Sort.THING: r"why|how",
}
_YEAR = re.compile(r"1\d{3}|20\d\d|\d+th")


@dataclass(frozen=True)
class Blank:
    """The place of the answer in a question."""

    # None when the question does not say.
    sort: Sort | None
    before: Words
    after: Words

    @property
    def head(self) -> set[str]:
        """The "satellite" of "which satellite", which tends to stand beside the answer."""
        return {word.key for word in self.after[:2] if is_substance(word)}


def blank_of(question: Words) -> Blank | None:
    """None for a question that takes a yes or a no."""
    places = [at for at, word in enumerate(question) if word.text in QUESTION_WORDS]
    if not places:
        return None
    # In "when it rains, what leaks?", the first is not the one that asks.
    at = next((at for at in places if question[at].text == "what"), places[0])
    at = places[0] if places[0] <= 1 and question[places[0]].text != "when" else at
    wording = " ".join(word.text for word in question[at:])
    sorts = (sort for sort, opening in _SORTS.items() if re.match(rf"(?:{opening})\b", wording))
    return Blank(next(sorts, None), question[:at], question[at + 1 :])


def sort_of(word: Word) -> Sort:
    if word.kind is Kind.DATE or _YEAR.fullmatch(word.text):
        return Sort.TIME
    if word.kind is Kind.NUMBER:
        return Sort.AMOUNT
    return Sort.NAME if word.is_name else Sort.THING
