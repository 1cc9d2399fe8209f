"""Puts right, in each of two questions, the typos that the other one shows up."""

from apps.language import spelling
from apps.providers.query import may_be_a_term


def repaired(text: str, other: str) -> str:
    own, theirs = (spelling.PLAIN_WORD.findall(each) for each in (text, other))
    lacking = sorted({word.lower() for word in theirs} - {word.lower() for word in own})
    shared = {word.lower() for word in theirs}
    meant = {
        typed: word
        for typed in own
        if typed.lower() not in shared
        for word in lacking
        if _is_misspelt(typed, word)
    }
    return spelling.PLAIN_WORD.sub(lambda word: meant.get(word[0], word[0]), text)


def _is_misspelt(typed: str, meant: str) -> bool:
    if spelling.american(typed.lower()) == spelling.american(meant):
        return True
    return not spelling.is_word(typed) and spelling.is_typo(typed, meant, may_be_a_term)
