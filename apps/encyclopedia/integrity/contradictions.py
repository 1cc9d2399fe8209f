"""Ways in which a claim can use a source's own words and still say something else."""

from difflib import SequenceMatcher

from apps.answercache.matching.lexicon import are_opposites
from apps.answercache.matching.wording import Kind, Word, Words
from apps.encyclopedia.integrity.claims import is_fact, is_substance
from apps.encyclopedia.integrity.comparison import Comparison, keys_of, substance_of
from apps.encyclopedia.integrity.synonyms import can_stand_for

# How many shared words around a gap show that both texts are filling the same gap.
_FRAME_WORDS = 3
_BEFORE_A_VERB = {"to", "not", "can", "may", "must", "will", "would", "should"}
_VERB_ENDINGS = ("ed", "ing", "ly")


def is_contradicted(pair: Comparison) -> bool:
    checks = (_flips_a_negation, _uses_an_opposite, _fills_a_gap_differently, _misplaces_a_fact)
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
    # Nouns that are alike, such as landlord and tenant, are still different things.
    is_verb = before in _BEFORE_A_VERB or all(word.text.endswith(_VERB_ENDINGS) for word in added)
    is_reworded = is_verb and all(any(can_stand_for(a, b) for b in taken) for a in added)
    is_from_question = keys_of(added) <= pair.asked and not pair.is_quotation
    is_rephrased = is_from_question and not (any(map(is_fact, added)) and any(map(is_fact, lost)))
    return not (is_reworded or is_rephrased)


def _misplaces_a_fact(pair: Comparison) -> bool:
    """The source has the fact, but says something else, or somewhere else, of the subject."""
    if pair.is_quotation:
        return False
    overlaps = [len(pair.subject & keys) for keys in pair.source.keys]
    facts = [word for word in pair.news if is_fact(word) and word.key in keys_of(pair.sentence)]
    return overlaps[pair.position] < max(overlaps) or _has_a_nearer_rival(pair, facts)


def _has_a_nearer_rival(pair: Comparison, facts: list[Word]) -> bool:
    about = (pair.subject | keys_of(substance_of(pair.claim))) - keys_of(facts)
    meant = [word for word in pair.sentence if is_substance(word)]
    places = [at for at, word in enumerate(meant) if word.key in about]
    nearness = [sum(1 / abs(at - to) for to in places if to != at) for at in range(len(meant))]
    for kind in {fact.kind for fact in facts}:
        alike = [
            (w, n) for w, n in zip(meant, nearness, strict=True) if is_fact(w) and w.kind is kind
        ]
        claimed = max((n for word, n in alike if word.key in keys_of(facts)), default=0)
        rival = max((n for word, n in alike if word.key not in about | keys_of(facts)), default=0)
        if rival > claimed:
            return True
    return False
