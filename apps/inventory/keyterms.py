"""The terms that awareness compares, as hashes, so that the inventory holds no running text."""

import re
import zlib
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from apps.core.terms import STOP_WORDS, terms

Hashes = NDArray[np.uint32]

_MAX_QUESTION_TERMS = 32

# They say how something is asked, not what about.
_ASKING_WORDS = """much many long often old far kind type sort name called tell explain describe
    give show know mean need get got go goes use used please thanks hello hi still just like way
    thing something anything one other not no out up don doesn didn isn ve ll re m d make take"""
_FOREIGN_FUNCTION_WORDS = """
    der die das den dem des ein eine einen einer und oder ist sind wie wer wo wann warum welche
    welcher welches viel viele hoch ich mein meine wir mit von für auf im zu zum zur nicht wird
    le la les un une du et ou est sont que qui quoi quel quelle quels quelles combien comment quand
    où pourquoi je mon ma mes nous dans pour sur avec au aux ce cette il elle de en se pas
    el los las una del es cuál cuánto cuánta cuántos cuándo cómo dónde quién qué por para con mi al
    lo gli di della che chi cosa quanto quale qual quando dove perché sono è mio mia
    os um uma da dos não são quem onde meu minha em het een van wat hoe hoeveel waar wanneer mijn
    и в на с по не что как где когда кто какой какая какие сколько почему это мой моя у за для"""

FOREIGN_FUNCTION_WORDS = frozenset(_FOREIGN_FUNCTION_WORDS.split())
FILLER_TERMS = frozenset(terms(_ASKING_WORDS))

_WORDS = re.compile(r"[^\W\d_]+")
# Japanese grammar is written in hiragana; the rest are Chinese particles and question words.
UNSPACED_GRAMMAR = re.compile(
    "[\u3040-\u309f]+|为什么|什么|多少|多久|怎么样?|如何|哪里|哪个|时候|请问|[的是吗呢了我你在有何]"
)


def is_foreign(question: str) -> bool:
    """Whether its function words are mostly those of a language other than English."""
    words = _WORDS.findall(question.lower())
    foreign = sum(word in FOREIGN_FUNCTION_WORDS for word in words)
    return foreign > sum(word in STOP_WORDS for word in words if len(word) > 1)


def question_terms(question: str) -> list[str]:
    """What a question is about. Of a long one, its opening and its ending."""
    text = UNSPACED_GRAMMAR.sub(" ", question)
    if is_foreign(text):
        text = _WORDS.sub(_unless_function_word, text)
    found = [term for term in dict.fromkeys(terms(text)) if term not in FILLER_TERMS]
    half = _MAX_QUESTION_TERMS // 2
    return found if len(found) <= _MAX_QUESTION_TERMS else found[:half] + found[-half:]


def hashes(keys: Iterable[str]) -> Hashes:
    return np.array([zlib.crc32(key.encode()) for key in keys], dtype=np.uint32)


def _unless_function_word(word: re.Match[str]) -> str:
    return "" if word[0].lower() in FOREIGN_FUNCTION_WORDS else word[0]
