"""Words that point outside their own turn, and words that name a topic inside it."""

import re
import tomllib
from itertools import dropwhile, takewhile

from apps.language import lexicon
from apps.language.stop_words import DATA
from apps.language.words import Kind, Word, Words, text_at

_LISTS = tomllib.loads((DATA / "followups.toml").read_text(encoding="utf-8"))
ASPECTS, _QUALIFIERS, _PLACEHOLDERS = (
    frozenset(map(lexicon.key_of, _LISTS[name].split()))
    for name in ("aspects", "qualifiers", "placeholders")
)
FOREIGN_OPENERS, FOREIGN_PRONOUNS, _PRONOUNS, _CONTRASTS = (
    frozenset(_LISTS[name].split())
    for name in ("foreign_openers", "foreign_pronouns", "pronouns", "contrasts")
)
_NO_TOPIC = ASPECTS | _QUALIFIERS | _PLACEHOLDERS
_DEMONSTRATIVES = frozenset({"this", "that", "these", "those"})
_FORMS_OF_BE = frozenset({"is", "are", "was", "were", "be", "been"})
_CLAUSE_OPENERS = frozenset(
    {"and", "or", "if", "when", "but", "because", "while", "so", "how", "why", "what"}
)
_EMPTY_IT = re.compile(
    r"\b(?:is it|it is|would it be) (?:even )?(?:possible|legal|illegal|safe|ok|okay|true|normal"
    r"|better|necessary|bad|good|healthy|rude|hard|too late) (?:to|that) \w+ \w"
    r"|\bit (?:takes?|means?|costs?|like|feel like) (?:to|when|if) \w+ \w"
)


def is_topic(word: Word) -> bool:
    if word.is_name or word.kind is Kind.SYMBOL:
        return True
    return (
        word.kind is Kind.CONTENT
        and word.key not in _NO_TOPIC
        and word.text not in lexicon.PREPOSITIONS
    )


def points_back(words: Words) -> bool:
    """A pronoun or a contrast with nothing in the turn to refer to."""
    has_empty_it = _EMPTY_IT.search(" ".join(word.text for word in words)) is not None
    for position, word in enumerate(words):
        if word.text in _CONTRASTS and text_at(words, position + 1) != "of":
            return True
        if word.text == "it" and has_empty_it:
            has_empty_it = False
        elif _needs_an_antecedent(words, position) and not _has_an_antecedent(words[:position]):
            return True
    return False


def leaves_a_gap(words: Words) -> bool:
    """ "The side effects" or "the city", with nothing to say of what, or which."""
    for position, word in enumerate(words):
        if word.key in ASPECTS | _PLACEHOLDERS and not word.is_name:
            modifiers = list(takewhile(lambda other: other.has_meaning, reversed(words[:position])))
            is_definite = text_at(words, position - len(modifiers) - 1) == "the"
            if is_definite and not any(map(is_topic, modifiers + list(words[position + 1 :]))):
                return not any(map(is_topic, words[:position])) or word.key in _PLACEHOLDERS
    return False


def lacks_an_object(words: Words) -> bool:
    """Its one topic is a verb or an adjective: "How do I apply?", "Who is eligible?"."""
    if len(words) < 2 or [word for word in words if is_topic(word)] != [words[-1]]:
        return False
    opens_with_who = words[0].text == "who" and not words[-2].has_meaning and len(words) <= 3
    return not words[-1].is_name and (opens_with_who or words[-2].text in {"i", "we"})


def bare_definites(words: Words) -> set[str]:
    """The keys of nouns such as "the expedition", which only an earlier mention identifies."""
    return {
        word.key
        for position, word in enumerate(words)
        if text_at(words, position - 1) == "the"
        and text_at(words, position + 1) != "of"
        and not word.is_name
    }


def _needs_an_antecedent(words: Words, position: int) -> bool:
    word = words[position]
    if word.text == "there":
        return not {text_at(words, position - 1), text_at(words, position + 1)} & _FORMS_OF_BE
    if word.text == "that" and 1 < position < len(words) - 1:
        return not words[position - 1].has_meaning
    return word.text in _PRONOUNS | _DEMONSTRATIVES and not word.is_name


def _has_an_antecedent(before: Words) -> bool:
    """A topic in an earlier clause of the turn itself: "What is escrow and how does it work?" """
    from_first_topic = dropwhile(lambda word: not is_topic(word), before)
    return any(word.text in _CLAUSE_OPENERS for word in from_first_topic)
