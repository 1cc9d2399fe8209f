"""Splits an answer into the claims that have to be checked."""

import re
from dataclasses import dataclass

from apps.language.citations import cited_numbers, markers_before_stops, strip_markers
from apps.language.lexicon import key_of
from apps.language.sentences import sentences
from apps.language.stop_words import ANSWER_FRAMING
from apps.language.words import Kind, Word, Words, read_words

_MARKUP = re.compile(r"^[ \t]*(?:[-*•>#]+|\d{1,2}[.)])[ \t]+|[*`|]", re.MULTILINE)
_CLAUSE_END = re.compile(r";\s|,\s(?=(?:and|but|while|whereas|so)\b)")
_YES_OR_NO = re.compile(r"^\W*(yes|no)\b[*_ ]*[,.!:—–-]", re.IGNORECASE)
# "Based on your lease," but not "According to Dr Roth," which says who holds the view.
_LEAD_IN = re.compile(
    r"^(?:(?:According to|Based on|From|As (?:stated|set out|described) in) (?:your|the)"
    r"[a-z ]{1,40}|In (?:short|brief)|Sure|Of course|Certainly|Unfortunately)[,:]"
)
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

    @property
    def words(self) -> Words:
        return read_words(self.text)

    @property
    def clauses(self) -> list["Claim"]:
        return [Claim(text, self.cited) for text in _CLAUSE_END.split(self.text)]


def statements(text: str) -> list[str]:
    """Sentences without their markup. None runs past the end of a line."""
    return [each for line in _MARKUP.sub(" ", text).split("\n") for each in sentences(line)]


def claims_in(answer: str) -> list[Claim]:
    parts = statements(markers_before_stops(_YES_OR_NO.sub("", answer)))
    claims = [Claim(_LEAD_IN.sub("", strip_markers(p)), cited_numbers(p)) for p in parts]
    return [claim for claim in claims if _asserts_something(claim)]


def says_yes(answer: str) -> bool:
    opening = _YES_OR_NO.match(answer)
    return opening is not None and opening[1].lower() == "yes"


def is_substance(word: Word) -> bool:
    is_filler = word.kind in {Kind.GRAMMAR, Kind.LIGHT} or word.key in _FRAMING
    return word.is_name or not is_filler


def is_fact(word: Word) -> bool:
    """Names, numbers and dates have no paraphrase."""
    return word.is_name or word.kind in {Kind.NUMBER, Kind.DATE}


def _asserts_something(claim: Claim) -> bool:
    is_lead_in = claim.text.endswith(":") and all(w.kind is not Kind.NUMBER for w in claim.words)
    is_courtesy = _COURTESY.fullmatch(claim.text.strip())
    return not (is_lead_in or is_courtesy) and any(map(is_substance, claim.words))
