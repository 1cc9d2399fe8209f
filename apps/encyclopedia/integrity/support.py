"""How far a text bears a claim out."""

from statistics import fmean

from apps.encyclopedia.integrity import replies
from apps.encyclopedia.integrity.asking import blank_of
from apps.encyclopedia.integrity.claims import Claim, is_fact
from apps.encyclopedia.integrity.comparison import Comparison, Source, substance_of
from apps.encyclopedia.integrity.contradictions import is_contradicted
from apps.encyclopedia.integrity.synonyms import can_stand_for
from apps.language.words import Word, Words

_SUPPORTED_SHARE = 0.75
# Independent answers word things more freely than an answer words its source.
_AGREEING_SHARE = 0.6
_MOST_WORDS_FROM_ELSEWHERE = 1
_PRONOUNS = {"he", "she", "it", "they", "his", "her", "its", "their", "this", "these"}


def is_supported(claim: Claim, source: Source, question: Words) -> bool:
    """A sentence that joins facts from several places is checked a clause at a time."""
    if source.has_sentence(claim.words) or _holds(Comparison(claim.words, source, question)):
        return True
    clauses = [Comparison(clause.words, source, question) for clause in claim.clauses]
    return len(clauses) > 1 and all(_is_borne_out(c) and _is_clause(c) for c in clauses)


def is_echoed(claim: Claim, opinion: Source, question: Words) -> bool:
    """Whether an independent answer says the same, in whatever words."""
    pair = Comparison(claim.words, opinion, question)
    facts = (word for word in pair.news if is_fact(word))
    is_grounded = _grounded(pair) >= _AGREEING_SHARE
    return is_grounded and all(map(opinion.has, facts)) and not is_contradicted(pair)


def _holds(pair: Comparison) -> bool:
    blank = blank_of(pair.question)
    if blank and replies.sentences_telling(pair):
        reply = replies.placed(pair, blank)
        return reply is not None and _is_borne_out(reply)
    return _is_borne_out(pair)


def _is_borne_out(pair: Comparison) -> bool:
    is_grounded = _grounded(pair) >= _SUPPORTED_SHARE
    return is_grounded and not _brings_in_facts(pair) and not is_contradicted(pair)


def _is_clause(pair: Comparison) -> bool:
    """The end of a list, such as "and Paris", would be found anywhere."""
    return len(substance_of(pair.claim)) > 2


def _grounded(pair: Comparison) -> float:
    """The question's words must not carry a claim, so what it adds is also counted apart."""
    groups = substance_of(pair.claim), pair.news
    return min(fmean([_credit(pair, word) for word in group] or [0]) for group in groups)


def _credit(pair: Comparison, word: Word) -> float:
    is_asked = word.key in pair.asked
    if _has_a_form_of(pair.sentence, word) or _is_antecedent(pair, word):
        return 1
    if pair.source.has(word):
        # Said of something else there, unless the question itself brought it up.
        return float(is_asked)
    if any(can_stand_for(word, other) for other in pair.dropped):
        return 1
    return 0.5 if is_asked else 0


def _has_a_form_of(sentence: Words, word: Word) -> bool:
    return any(
        word.key == each.key or word.text == each.text.removesuffix("ly") for each in sentence
    )


def _brings_in_facts(pair: Comparison) -> bool:
    """Whether it adds a name, a number or a phrase that its sentence does not have."""
    added = [word for word in substance_of(pair.added) if not _is_antecedent(pair, word)]
    new = [word for word in added if word in pair.news]
    # The question may name the subject, but a number in it is not thereby true.
    unsourced = [word for word in added if not (word.is_name or pair.source.has(word))]
    is_patched = len(new) > _MOST_WORDS_FROM_ELSEWHERE and (
        pair.is_quotation or sum(map(pair.source.has, new)) > _MOST_WORDS_FROM_ELSEWHERE
    )
    return is_patched or any(map(is_fact, new + unsourced))


def _is_antecedent(pair: Comparison, word: Word) -> bool:
    """A name from the sentence before, where the claim spells out a pronoun."""
    has_pronoun = any(each.text in _PRONOUNS for each in pair.dropped)
    is_before = pair.position > 0 and word.key in pair.source.keys[pair.position - 1]
    return has_pronoun and is_before and not word.key[0].isdigit()
