"""Whether one word can stand for another, by the local embedder. A remote one is never called."""

from functools import lru_cache

from apps.core.vectors import Vector, unit
from apps.encyclopedia.integrity.claims import is_fact
from apps.language.lexicon import PREPOSITIONS, are_opposites, key_of
from apps.language.terms import stem
from apps.language.words import Kind, Word
from apps.providers import registry
from apps.providers.types import ModelError

_SIMILAR = 0.55
# Verbs that can look like plural nouns, and bounds, which an embedder takes for their opposites.
_INTERCHANGEABLE = """start begin commence, end finish expire, last run, get receive, need require,
    allow permit, cover include, cost charge, over above, under below"""
_GROUPS = [frozenset(map(key_of, group.split())) for group in _INTERCHANGEABLE.split(",")]


def can_stand_for(word: Word, other: Word) -> bool:
    if is_fact(word) or is_fact(other) or {word.kind, other.kind} - {Kind.CONTENT, Kind.LIGHT}:
        return False
    if are_opposites(word.text, other.text):
        return False
    if stem(word.text) == stem(other.text) or are_interchangeable(word, other):
        return True
    if PREPOSITIONS & {word.text, other.text}:
        return False
    try:
        one, two = (_vector(registry.embedder().id, each.text) for each in (word, other))
    except ModelError:
        return False
    return one is not None and two is not None and float(one @ two) >= _SIMILAR


def are_interchangeable(word: Word, other: Word) -> bool:
    return any({word.key, other.key} <= group for group in _GROUPS)


@lru_cache(maxsize=4096)
def _vector(embedder_id: str, word: str) -> Vector | None:
    """`embedder_id` only keys the memo."""
    embedder = registry.embedder()
    tokens = embedder.token_vectors(word) if embedder.reads(word) else None
    return unit(tokens.vectors.mean(axis=0)) if tokens and tokens.ids else None
