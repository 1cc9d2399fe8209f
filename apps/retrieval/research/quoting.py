"""Cuts passages into pieces that can be quoted alone, and ranks them as answers to a question."""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import takewhile

from django.conf import settings

from apps.formats.documents.types import CELL_SEPARATOR
from apps.language.figures import asks_for_a_figure, has_a_figure
from apps.language.sentences import Span, sentence_spans
from apps.language.terms import index_terms
from apps.providers.embedding.scale import scale_for
from apps.providers.query import Query
from apps.providers.types import ModelError
from apps.retrieval.research import relevance
from apps.retrieval.search import bm25
from apps.retrieval.types import Passage, Quote

logger = logging.getLogger(__name__)

_HEADING = re.compile(r"#+ [^\n]*|[^\W\d]+(?:[ '&-]+[^\W\d]+){0,4}|.*[:?？]", re.S)
_CODE = re.compile(r"^(`{3,})\n.*?\n\1$", re.S | re.M)
_INTRODUCES = re.compile(r":$", re.M)
_ITEM = re.compile(r"[-*•] |\(?\w{1,3}[.)] ")
_LONGEST = 500
_LONGEST_LEAD_IN = 120
_MOST_EMBEDDED = 32
# Rounded from a fit to the tuning questions of the handbook and of XQuAD.
_WORDING, _MEANING = 0.6, 1.3
_PASSAGE_SCORE, _PASSAGE_MEANING = 0.4, 0.6
_ANY_FIGURE, _WANTED_FIGURE = 0.15, 0.55
_FRAGMENT_CHARACTERS, _FRAGMENT = 40, -0.2


def quotes_in(passage: Passage) -> list[Quote]:
    """Short code is quoted whole, since its lines say little apart."""
    text, spans, position = passage.text, [], 0
    for code in _CODE.finditer(text):
        if len(code[0]) <= _LONGEST:
            spans += [*_prose_spans(text, position, code.start()), code.span()]
            position = code.end()
    return [Quote(passage, *span) for span in [*spans, *_prose_spans(text, position, len(text))]]


def introduced_by(quote: Quote) -> list[Quote]:
    """The code or the list that follows a colon."""
    if not _INTRODUCES.search(quote.text):
        return []
    following = (each for each in quotes_in(quote.passage) if each.start >= quote.end)
    return list(takewhile(lambda each: is_code(each.text) or _ITEM.match(each.text), following))


def is_code(text: str) -> bool:
    return _CODE.fullmatch(text) is not None


def rank_sentences(
    query: Query, passages: Sequence[Passage], weights: Mapping[str, float]
) -> list[Quote]:
    """A sentence scores for its passage, its words and its meaning. Best first."""
    by_wording = _best_first(_scored_by_wording(passages, weights))
    figure = _WANTED_FIGURE if asks_for_a_figure(query.text) else _ANY_FIGURE
    ranked = _best_first([_with_its_form(quote, figure) for quote in by_wording])
    leading, others = ranked[:_MOST_EMBEDDED], ranked[_MOST_EMBEDDED:]
    # "It resets in January" means something only under its heading.
    texts = [f"{it.passage.section or it.passage.title}: {it.text}" for it in leading]
    closeness = _closeness_to(query, texts)
    if closeness is None:
        return by_wording
    rescored = [
        replace(quote, closeness=value, score=quote.score + _MEANING * max(value, 0.0))
        for quote, value in zip(leading, closeness, strict=True)
    ]
    return _best_first(rescored + others)


def _with_its_form(quote: Quote, figure_weight: float) -> Quote:
    """Where meaning can be compared, the passage counts more by that than by its words."""
    passage = quote.passage
    score = quote.score - (1 - _PASSAGE_SCORE) * passage.score
    score += _PASSAGE_MEANING * (passage.closeness or 0.0)
    score += figure_weight * has_a_figure(quote.text)
    return replace(quote, score=score + _FRAGMENT * (len(quote.text) < _FRAGMENT_CHARACTERS))


def _closeness_to(query: Query, texts: Sequence[str]) -> list[float] | None:
    """None if the embedder cannot tell."""
    scale = scale_for(query) if texts else None
    if scale is None or query.vector is None or not scale.ranks_sentences:
        return None
    try:
        vectors = query.embedder.embed(texts, deadline_seconds=2 * settings.QUERY_EMBEDDING_SECONDS)
    except ModelError as error:
        logger.warning("Could not embed sentences: %s", error.code)
        return None
    return [scale.strength(cosine) for cosine in (vectors @ query.vector).tolist()]


def _scored_by_wording(passages: Sequence[Passage], weights: Mapping[str, float]) -> list[Quote]:
    quotes = [quote for passage in passages for quote in quotes_in(passage)]
    held = [weights.keys() & index_terms(quote.text) for quote in quotes]
    # A term that most of these sentences hold does not help to choose among them.
    counts = Counter(term for words in held for term in words)
    telling = bm25.shares({term: counts[term] for term in weights}, len(quotes))
    return [
        replace(q, score=q.passage.score + _WORDING * relevance.coverage(words, telling))
        for q, words in zip(quotes, held, strict=True)
    ]


def _best_first(quotes: list[Quote]) -> list[Quote]:
    return sorted(quotes, key=lambda quote: -quote.score)


def _prose_spans(text: str, start: int, end: int) -> Iterator[Span]:
    found = [(start + left, start + right) for left, right in sentence_spans(text[start:end])]
    said = [span for span in found if not _is_table_header(text, *span)]
    for span in _with_lead_ins(text, said):
        yield from _shortened(text, *span)


def _is_table_header(text: str, start: int, end: int) -> bool:
    """It holds a question's words and no answer, and the rows below repeat it."""
    labels = tuple(f"\n{cell}: " for cell in text[start:end].split(CELL_SEPARATOR))
    return len(labels) > 1 and text.startswith(labels, end)


def _with_lead_ins(text: str, spans: list[Span]) -> Iterator[Span]:
    """A heading, a label or a question says little without what follows it."""
    lead_in = None
    for index, (start, end) in enumerate(spans):
        first = start if lead_in is None else lead_in
        is_short = end - first <= _LONGEST_LEAD_IN
        if is_short and index + 1 < len(spans) and _HEADING.fullmatch(text[start:end]):
            lead_in = first
        else:
            lead_in = None
            yield first, end


def _shortened(text: str, start: int, end: int) -> Iterator[Span]:
    while end - start > _LONGEST:
        window = (start + _LONGEST // 2, start + _LONGEST)
        cuts = (text.rfind(mark, *window) + len(mark) - 1 for mark in ("; ", ", ", " "))
        cut = next((cut for cut in cuts if cut >= window[0]), window[1])
        yield start, cut
        start = end - len(text[cut:end].lstrip())
    yield start, end
