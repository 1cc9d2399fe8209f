"""A claim that only fills the question's blank is true if the source fills it the same way."""

from dataclasses import replace

from apps.encyclopedia.integrity.asking import Blank
from apps.encyclopedia.integrity.comparison import Comparison, keys_of, substance_of
from apps.encyclopedia.integrity.reading import chances

# Beside the source's likeliest answer. A quotation is true anyway, and need only be to the point.
_LEAST_FOR_A_REPLY = 1.0
_LEAST_FOR_A_QUOTATION = 0.05
_LONGEST_PHRASE = 12


def placed(pair: Comparison, blank: Blank) -> Comparison | None:
    """The claim beside the sentence where what it tells best answers the question, if any does."""
    told, holders = set(_told(pair)), sentences_telling(pair)
    found = chances(pair.source, blank)
    own = [each for each in found if each.sentence in holders and told & keys_of(each.words)]
    if not own:
        return None
    best = max(own, key=found.__getitem__)
    least = _LEAST_FOR_A_QUOTATION if _is_statement(pair) else _LEAST_FOR_A_REPLY
    is_likely = found[best] >= least * max(found.values())
    is_on_topic = any(pair.asked & pair.source.keys[max(best.sentence - n, 0)] for n in (0, 1))
    return replace(pair, chosen=best.sentence) if is_likely and is_on_topic else None


def sentences_telling(pair: Comparison) -> list[int]:
    """Those that hold, in one stretch, all that the claim adds to the question."""
    told = _told(pair)
    sentences = enumerate(pair.source.sentences)
    rest = {n: [w.key for w in substance_of(s) if w.key not in pair.asked] for n, s in sentences}
    return [n for n, keys in rest.items() if _holds_run(keys, told)]


def _told(pair: Comparison) -> list[str]:
    return [word.key for word in substance_of(pair.claim) if word.key not in pair.asked]


def _holds_run(keys: list[str], run: list[str]) -> bool:
    return any(keys[start : start + len(run)] == run for start in range(len(keys)))


def _is_statement(pair: Comparison) -> bool:
    """Whether it quotes more of the source than a would-be answer."""
    has_subject = any(pair.claim[at].key in pair.asked for at in pair.copied)
    return pair.is_quotation and (has_subject or len(pair.copied) > _LONGEST_PHRASE)
