"""A summary and tags made of a document's own words, drawn from its start, middle and end."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import TypeVar

from apps.core.text import estimate_tokens, truncate_to_tokens
from apps.language.sentences import sentences
from apps.language.stop_words import NO_TAG, UNSPACED_GRAMMAR
from apps.language.tokens import tokens

T = TypeVar("T")

MAX_TAGS = 10
MAX_TAG_CHARS = 40
_MAIN_TAGS = 5
_SENTENCES = 3
_SENTENCE_TOKENS = 70
_SAMPLED_CHUNKS = 30
_WORDS_IN_A_SENTENCE = 4

_MARKUP = re.compile(r"^[#>*\-•\s]+")


@dataclass(frozen=True)
class Description:
    summary: str
    tags: list[str]


def describe(title: str, texts: Sequence[str]) -> Description:
    sections = [_count_topics(section) for section in _split(texts, MAX_TAGS - _MAIN_TAGS)]
    overall = sum(sections, Counter[str]())
    return Description(_summary(texts, overall), _tags(title, overall, sections))


def evenly(items: Sequence[T], count: int) -> list[T]:
    """At most `count` items, always with the first and the last."""
    if len(items) <= count:
        return list(items)
    return [items[round(i * (len(items) - 1) / (count - 1))] for i in range(count)]


def _split(items: Sequence[T], parts: int) -> list[Sequence[T]]:
    edges = [math.ceil(i * len(items) / parts) for i in range(parts + 1)]
    return [items[start:end] for start, end in pairwise(edges) if end > start]


def _topic_words(text: str) -> list[str]:
    """Lower-case words in order, with an empty string for whatever names no topic.

    Marks and numbers keep their places, so that no phrase is formed across them.
    """
    return list(map(_as_topic, tokens(UNSPACED_GRAMMAR.sub(".", text.lower()))))


@lru_cache(maxsize=20_000)
def _as_topic(token: str) -> str:
    """Figures are never tags: tags reach models before consent, and outlive a replacement."""
    shortest = 3 if token.isascii() else 2
    is_word = shortest <= len(token) < MAX_TAG_CHARS // 2 and not any(map(str.isdigit, token))
    return token if is_word and token not in NO_TAG else ""


def _count_topics(texts: Sequence[str]) -> Counter[str]:
    words = _topic_words("\n".join(texts))
    counts = Counter(filter(None, words))
    counts.update(f"{a} {b}" for a, b in pairwise(words) if a and b and a != b)
    return counts


def _tags(title: str, overall: Counter[str], sections: Sequence[Counter[str]]) -> list[str]:
    """The main topics, then what sets each section apart, so that a late subject has its tag."""
    weights = {t: n * _tag_worth(t) for t, n in overall.items() if n > 1 or " " not in t}
    main = sorted(weights, key=weights.__getitem__, reverse=True)
    tags = distinct_topics([*_subject_of(title), *main], _MAIN_TAGS)
    for section in sections:
        own = {t: weights[t] * (n / overall[t]) ** 2 for t, n in section.items() if t in weights}
        ranked = sorted(own, key=own.__getitem__, reverse=True)
        tags = distinct_topics([*tags, *ranked], len(tags) + 1)
    return distinct_topics([*tags, *main], MAX_TAGS)


def _subject_of(title: str) -> list[str]:
    """The title's first phrase, or failing that its first word that names a topic."""
    return sorted(_count_topics([title]), key=lambda topic: " " not in topic)[:1]


def _tag_worth(topic: str) -> float:
    """Phrases and long words are the more specific."""
    return 2.5 if " " in topic else 1 + min(len(topic), 10) / 20


def distinct_topics(ranked: Sequence[str], count: int) -> list[str]:
    """The first topics that share no word with an earlier one."""
    chosen: list[str] = []
    seen: set[str] = set()
    for topic in ranked:
        words = {word.removesuffix("s") for word in topic.split()}
        if not words & seen:
            chosen.append(topic)
            seen |= words
        if len(chosen) == count:
            break
    return chosen


def _summary(texts: Sequence[str], counts: Counter[str]) -> str:
    found = (s for text in evenly(texts, _SAMPLED_CHUNKS) for s in sentences(text))
    distinct = list(dict.fromkeys(" ".join(_MARKUP.sub("", s).split()) for s in found))
    full = [s for s in distinct if len(s.split()) >= _WORDS_IN_A_SENTENCE]
    candidates = full if len(full) >= _SENTENCES else distinct
    parts = _split(candidates, _SENTENCES)
    chosen = [max(part, key=lambda sentence: _centrality(sentence, counts)) for part in parts]
    return " ".join(_closed(truncate_to_tokens(s, _SENTENCE_TOKENS)) for s in chosen)


def _centrality(sentence: str, counts: Counter[str]) -> float:
    words = _topic_words(sentence)
    weight = sum(math.log(counts[word] or 1) + 0.1 for word in set(words) if word)
    would_be_cut = estimate_tokens(sentence) > _SENTENCE_TOKENS
    return weight / (len(words) + 15) / (2 if would_be_cut else 1)


def _closed(sentence: str) -> str:
    return sentence if sentence.rstrip('"”’)').endswith(tuple(".!?…。！？")) else f"{sentence}."
