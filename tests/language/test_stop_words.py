import zlib
from collections import Counter

from apps.language.stop_words import CLASSES, GRAMMAR, STOP_WORDS


def checksum(words):
    return zlib.crc32(" ".join(sorted(words)).encode())


def test_each_word_is_in_one_class():
    uses = Counter(word for words in CLASSES.values() for word in words.split())

    assert [word for word, count in uses.items() if count > 1] == []


def test_the_stop_words_are_those_that_stored_postings_lack():
    assert checksum(STOP_WORDS) == 485347704


def test_the_grammar_words_are_those_that_the_pair_matcher_was_fitted_with():
    assert checksum(GRAMMAR) == 2982865410
