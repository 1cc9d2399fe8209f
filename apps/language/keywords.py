"""What a question is about: its terms, without those that only say how it is asked."""

from apps.language import stop_words
from apps.language.own_documents.titles import without_extension
from apps.language.terms import terms
from apps.language.tokens import without_words, words

_MOST_SUBJECT_TERMS = 32
_FRAMING, _NO_SUBJECT, _CONTAINERS = (
    frozenset(terms(" ".join(listed)))
    for listed in (stop_words.QUESTION_FRAMING, stop_words.NO_SUBJECT, stop_words.CONTAINERS)
)


def search_terms(text: str) -> list[str]:
    """Each term once, without those that only frame a question, unless there are no others."""
    found = list(dict.fromkeys(terms(text)))
    return [term for term in found if term not in _FRAMING] or found


def topic_terms(text: str) -> set[str]:
    """Empty for "this document" or "tell me more", which name no topic."""
    return set(terms(without_extension(text))) - _CONTAINERS - _FRAMING


def subject_terms(question: str) -> list[str]:
    """What awareness compares. Of a long question, its opening and its ending."""
    text = stop_words.UNSPACED_GRAMMAR.sub(" ", question)
    if is_foreign(text):
        text = without_words(text, stop_words.FOREIGN_GRAMMAR)
    found = [term for term in dict.fromkeys(terms(text)) if term not in _NO_SUBJECT]
    half = _MOST_SUBJECT_TERMS // 2
    return found if len(found) <= _MOST_SUBJECT_TERMS else found[:half] + found[-half:]


def is_foreign(question: str) -> bool:
    """Whether its function words are mostly those of a language other than English."""
    found = words(question.lower())
    foreign = sum(word in stop_words.FOREIGN_GRAMMAR for word in found)
    return foreign > sum(word in stop_words.STOP_WORDS for word in found if len(word) > 1)
