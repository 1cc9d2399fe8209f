"""Ways in which a claim can use a source's own words and still say something else."""

from difflib import SequenceMatcher
from itertools import pairwise

from apps.encyclopedia.integrity.asking import Sort, sort_of
from apps.encyclopedia.integrity.claims import is_fact, is_substance
from apps.encyclopedia.integrity.comparison import Comparison, keys_of, substance_of
from apps.encyclopedia.integrity.synonyms import are_interchangeable, can_stand_for
from apps.language.lexicon import PREPOSITIONS, are_opposites
from apps.language.words import Kind, Word, Words

# How many shared words around a gap show that both texts are filling the same gap.
_FRAME_WORDS = 3
_BEFORE_A_VERB = {"to", "not", "can", "may", "must", "will", "would", "should"}
_VERB_ENDINGS = ("ed", "ing", "ly")


def is_contradicted(pair: Comparison) -> bool:
    checks = (
        _flips_a_negation,
        _uses_an_opposite,
        _splices_in_a_fact,
        _changes_a_unit,
        _fills_a_gap_differently,
        _misplaces_a_fact,
    )
    return any(check(pair) for check in checks)


def _flips_a_negation(pair: Comparison) -> bool:
    denied, denied_there = _denied(pair.claim), _denied(pair.sentence)
    repeated = [word for word in denied_there if word.key in keys_of(pair.claim)]
    return len(denied) > len(denied_there) or len(repeated) > len(denied)


def _denied(words: Words) -> list[Word]:
    """The word that each negation bears on."""
    meant = [word for word in words if word.has_meaning]
    following = zip(meant, [*meant[1:], *meant[-1:]], strict=True)
    return [after for word, after in following if word.kind is Kind.NEGATION]


def _uses_an_opposite(pair: Comparison) -> bool:
    added = [word for word in pair.added if word.has_meaning]
    return any(are_opposites(one.text, other.text) for one in added for other in pair.dropped)


def _splices_in_a_fact(pair: Comparison) -> bool:
    """Finds "the deposit is 950" made from "the deposit is 800 and the rent is 950"."""
    theirs = _facts_after(pair.sentence)
    for lead, fact in _facts_after(pair.claim):
        there = {other.key for words, other in theirs if words == lead and other.kind is fact.kind}
        if there and fact.key not in there:
            return True
    return False


def _facts_after(words: Words) -> list[tuple[tuple[str, str], Word]]:
    """Each fact with the two words that lead up to it, if they say what it is of."""
    triples = zip(words, words[1:], words[2:], strict=False)
    return [((a.key, b.key), c) for a, b, c in triples if is_fact(c) and substance_of((a, b))]


def _changes_a_unit(pair: Comparison) -> bool:
    """Finds "47 hours" made from "47 minutes", however the rest is worded."""
    theirs = {amount: unit for amount, unit in _units(pair.sentence) if unit in pair.dropped}
    known = keys_of(pair.sentence) | pair.asked
    return any(amount in theirs and unit.key not in known for amount, unit in _units(pair.claim))


def _units(words: Words) -> list[tuple[str, Word]]:
    counted = ((a, b) for a, b in pairwise(words) if sort_of(a) is Sort.AMOUNT)
    return [(a.key, b) for a, b in counted if is_substance(b) and b.text not in PREPOSITIONS]


def _fills_a_gap_differently(pair: Comparison) -> bool:
    """Finds "the deposit is X" against "the deposit is Y", even if X is elsewhere in the source."""
    ours, theirs = [word.key for word in pair.claim], [word.key for word in pair.sentence]
    steps = SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes()
    for at, (kind, start, end, their_start, their_end) in enumerate(steps):
        frame = sum(step[2] - step[1] for step in steps[max(at - 1, 0) : at + 2]) - (end - start)
        gap = pair.claim[start:end], pair.sentence[their_start:their_end]
        before = pair.claim[start - 1].text if start else ""
        if kind == "replace" and frame >= _FRAME_WORDS and _is_swap(pair, *gap, before):
            return True
    return False


def _is_swap(pair: Comparison, put: Words, taken: Words, before: str) -> bool:
    added = [word for word in substance_of(put) if word.key not in keys_of(taken)]
    lost = [word for word in substance_of(taken) if word.key not in keys_of(put)]
    if not (added and lost):
        return False
    is_reworded = all(_is_reworded(word, taken, before) for word in added)
    is_from_question = keys_of(added) <= pair.asked and not pair.is_quotation
    is_rephrased = is_from_question and not (any(map(is_fact, added)) and any(map(is_fact, lost)))
    return not (is_reworded or is_rephrased)


def _is_reworded(word: Word, taken: Words, before: str) -> bool:
    """Nouns that are alike, such as landlord and tenant, are still different things."""
    is_verb = before in _BEFORE_A_VERB or word.text.endswith(_VERB_ENDINGS)
    is_alike = can_stand_for if is_verb else are_interchangeable
    return any(is_alike(word, other) for other in taken)


def _misplaces_a_fact(pair: Comparison) -> bool:
    """The source has these words, but it says something else of the subject."""
    if pair.is_quotation or pair.chosen is not None:
        return False
    overlaps = [len(pair.subject & keys) for keys in pair.source.keys]
    return overlaps[pair.position] < max(overlaps) or _has_a_nearer_rival(pair)


def _has_a_nearer_rival(pair: Comparison) -> bool:
    """Whether a word of the same sort, which the claim leaves out, lies nearer to its subject."""
    told = keys_of(filter(is_fact, pair.news)) or keys_of(pair.news) - pair.asked
    about = (pair.subject | keys_of(substance_of(pair.claim))) - told
    nearness = _nearness(substance_of(pair.sentence), about)
    claimed = [word for word in nearness if word.key in told]
    sorts = set(map(sort_of, claimed))
    rivals = [word for word in nearness if word.key not in about | told and sort_of(word) in sorts]
    nearest, rival = (
        max(map(nearness.__getitem__, words), default=0) for words in (claimed, rivals)
    )
    return rival > nearest


def _nearness(words: Words, about: set[str]) -> dict[Word, float]:
    places = [at for at, word in enumerate(words) if word.key in about]
    return {w: sum(1 / abs(at - to) for to in places if to != at) for at, w in enumerate(words)}
