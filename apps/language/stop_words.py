"""The words that each job passes over, composed from the classes of `data/word_classes.toml`."""

import re
import tomllib
from pathlib import Path

DATA = Path(__file__).parent / "data"
CLASSES = tomllib.loads((DATA / "word_classes.toml").read_text(encoding="utf-8"))


def _of(names: str) -> frozenset[str]:
    return frozenset(word for name in names.split() for word in CLASSES[name].split())


_BASIC = _of("determiners auxiliaries question_words pronouns prepositions connectives")

# Never indexed.
STOP_WORDS = _BASIC | _of(
    "gendered_pronouns quantifiers clause_openers additives contraction_letters"
)
# What the pair matcher takes to have no meaning of its own.
GRAMMAR = _BASIC | _of("reflexives rarer_grammar politeness greetings fillers intensifiers")
QUESTION_WORDS = _of("question_words")
FOREIGN_GRAMMAR = _of("foreign")
# Japanese grammar is written in hiragana; the rest are Chinese particles and question words.
UNSPACED_GRAMMAR = re.compile(
    "[\u3040-\u309f]+|为什么|什么|多少|多久|怎么样?|如何|哪里|哪个|时候|请问|[的是吗呢了我你在有何]"
)

# These shape a question, and the passage that answers it has no reason to hold them.
QUESTION_FRAMING = _of("asking saying politeness furthering elaborating")
# Awareness counts every term that a document lacks against it, so it passes over more.
NO_SUBJECT = _of(
    "asking saying showing politeness greetings fillers measures light_words denials contractions"
)
# Words about an answer and its sources: no source need hold them.
ANSWER_FRAMING = _of("saying showing stating discourse additives documents summaries sources")
# "This document" names no document.
CONTAINERS = _of("documents uploads contents")
# Nor does a title made of these.
GENERIC_TITLES = _of("documents uploads summaries stock_titles measures")
NO_TAG = STOP_WORDS | FOREIGN_GRAMMAR | GENERIC_TITLES | NO_SUBJECT
NO_TAG |= _of("rarer_grammar furthering discourse vague")
