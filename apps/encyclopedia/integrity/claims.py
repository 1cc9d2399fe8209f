"""Splits an answer into the claims that have to be checked."""

import re
from dataclasses import dataclass, replace

from apps.language.citations import cited_numbers, markers_before_stops, strip_markers
from apps.language.lexicon import key_of
from apps.language.sentences import sentences
from apps.language.stop_words import ANSWER_FRAMING
from apps.language.words import Kind, Word, Words, read_words

_ITEM_NUMBER = re.compile(r"(?<=[.:!?\]]) +\d{1,2}[.)] (?=[A-Z*])")
_LINK = re.compile(r"\[([^][]+)]\(\S+\)")
_MARKUP = re.compile(r"^[ \t]*(?:```\w*|(?:[-*•>#]+|\d{1,2}[.)])[ \t]+)|[*`|]", re.MULTILINE)
# "**Deposit:** 800 euros". Its capitals do not make names.
_LABEL = re.compile(r"\*\*([^*\n]{1,60})(?=:\*\*|\*\*:)")
# The verifier takes "€950" to contradict "950 euros".
_AMOUNT = re.compile(r"([€$£])(\d+(?:[.,]\d+)*(?: [mb]illion)?)\b")
_CURRENCIES = {"€": "euros", "$": "dollars", "£": "pounds"}
_YES_OR_NO = re.compile(r"^\W*(yes|no)\b[*_ ]*[,.!:—–-]", re.IGNORECASE)
# "Based on your lease," but not "According to Dr Roth," which says who holds the view.
_LEAD_IN = re.compile(
    r"^(?:(?:(?:According to|Based on|From|As (?:stated|set out|described) in) (?:your|the)"
    r"[a-z ]{1,40}|In (?:short|brief)|Sure|Of course|Certainly|Unfortunately)[,:]"
    r"|(?:Your|The) [a-z]+ (?:says?|states?) that\b)"
)
_BARE = re.compile(r"^The answer is:? ")
_LONGEST_BARE = 4
_COURTESY = re.compile(
    r"(?:sure|of course|certainly|(?:great|good) question|(?:i )?hope (?:this|that) helps"
    r"|(?:please |just )?(?:let me know|feel free to ask)(?: if you[a-z'’ ]{1,60})?"
    r"|(?:would you like|do you want|is there anything else)[a-z'’ ]{1,60})[.!?]*",
    re.IGNORECASE,
)
_FRAMING = frozenset(map(key_of, ANSWER_FRAMING))


@dataclass(frozen=True)
class Claim:
    text: str
    cited: frozenset[int]
    # A phrase and no statement, such as "800 euros". It means nothing without the question.
    is_bare: bool
    is_first: bool = False

    @property
    def words(self) -> Words:
        return read_words(self.text)


def statements(text: str) -> list[str]:
    """Sentences without their markup. None runs past the end of a line."""
    text = _LABEL.sub(lambda label: label[1].capitalize(), _LINK.sub(r"\1", text))
    text = _AMOUNT.sub(lambda amount: f"{amount[2]} {_CURRENCIES[amount[1]]}", text)
    lines = _MARKUP.sub(" ", _ITEM_NUMBER.sub("\n", text)).split("\n")
    return [" ".join(each.split()) for line in lines for each in sentences(line)]


def claims_in(answer: str) -> list[Claim]:
    parts = statements(markers_before_stops(_YES_OR_NO.sub("", answer)))
    claims = filter(_asserts_something, map(_claim, parts))
    return [replace(claim, is_first=place == 0) for place, claim in enumerate(claims)]


def _claim(statement: str) -> Claim:
    text, was_announced = _BARE.subn("", _LEAD_IN.sub("", strip_markers(statement)).strip())
    is_short = len(text.split()) <= _LONGEST_BARE and not {"is", "are"} & set(text.split())
    return Claim(text, cited_numbers(statement), bool(was_announced) or is_short)


def says_yes(answer: str) -> bool:
    opening = _YES_OR_NO.match(answer)
    return opening is not None and opening[1].lower() == "yes"


def is_substance(word: Word) -> bool:
    is_filler = word.kind in {Kind.GRAMMAR, Kind.LIGHT} or word.key in _FRAMING
    return word.is_name or not is_filler


def substance_of(words: Words) -> set[str]:
    return {word.key for word in words if is_substance(word)}


def _asserts_something(claim: Claim) -> bool:
    is_lead_in = claim.text.endswith(":") and all(w.kind is not Kind.NUMBER for w in claim.words)
    is_courtesy = _COURTESY.fullmatch(claim.text)
    return not (is_lead_in or is_courtesy) and any(map(is_substance, claim.words))
