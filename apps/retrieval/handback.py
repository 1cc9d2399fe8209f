"""Chooses the quotes that fit a budget, and writes them out with their markers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from apps.core.text import estimate_tokens
from apps.retrieval.citations import without_markers
from apps.retrieval.sentences import is_row
from apps.retrieval.types import Findings, Passage, Quote

# A reader is shown only sentences that come near the best one; a model can skim the rest.
_MARGIN = 0.55
_SHARE_FOR_OTHER_DOCUMENTS = 0.4
# Rows of a table are all much alike, and the wrong one misleads.
_MARGIN_FOR_ROWS = 0.12
_MOST_TRIED = 200
# A heading would be shown as one, and a stray fence would turn the markers after it into code.
_MARKUP = re.compile(r"^#{1,6} |`{3,}", re.M)


@dataclass(frozen=True)
class Room:
    tokens: int
    characters: int | None = None

    def holds(self, text: str) -> bool:
        is_short = self.characters is None or len(text) <= self.characters
        return is_short and estimate_tokens(text) <= self.tokens


def for_a_reader(findings: Findings, room: Room) -> list[Quote]:
    if findings.is_overview:
        return _fitting(findings, findings.quotes, room)
    near = [quote for quote in findings.quotes if _is_near(quote, findings.quotes[0])]
    hop = [quote for quote in findings.quotes if quote.passage.is_second_hop][:1]
    return _fitting(findings, [*near[:2], *hop, *near[2:]], room)


def for_a_model(findings: Findings, room: Room) -> list[Quote]:
    """Each leading passage's best sentence, then the whole best passage, then the rest."""
    if findings.is_overview:
        return _fitting(findings, findings.quotes, room)
    best_of = {quote.passage: quote for quote in reversed(findings.quotes)}
    openers = [best_of[passage] for passage in findings.passages[:5] if passage in best_of]
    context = [quote for quote in findings.quotes if quote.passage == findings.quotes[0].passage]
    return _fitting(findings, [*findings.quotes[:3], *openers, *context, *findings.quotes], room)


def by_passage(quotes: Sequence[Quote]) -> dict[Passage, list[str]]:
    """Passages in the quotes' order, each with its runs of neighbouring sentences."""
    passages = dict.fromkeys(quote.passage for quote in quotes)
    return {p: list(_runs(p, [q for q in quotes if q.passage == p])) for p in passages}


def write(quotes: Sequence[Quote]) -> str:
    numbered = enumerate(by_passage(quotes).values(), 1)
    return "\n".join(f"{run} [{number}]" for number, runs in numbered for run in runs)


def _is_near(quote: Quote, best: Quote) -> bool:
    behind = best.score - quote.score
    if quote.passage.document_id != best.passage.document_id:
        return behind <= min(_MARGIN, _SHARE_FOR_OTHER_DOCUMENTS * best.score)
    return behind <= (_MARGIN_FOR_ROWS if is_row(quote.text) else _MARGIN)


def _fitting(findings: Findings, wanted: Sequence[Quote], room: Room) -> list[Quote]:
    chosen: dict[str, Quote] = {}
    for quote in wanted[:_MOST_TRIED]:
        if quote.text not in chosen and room.holds(write([*chosen.values(), quote])):
            chosen[quote.text] = quote
        elif not chosen:
            return _cut_to_fit(quote, room)
    if findings.is_overview:
        return sorted(chosen.values(), key=lambda quote: quote.passage.chunk_id)
    return list(chosen.values())


def _cut_to_fit(quote: Quote, room: Room) -> list[Quote]:
    ends = range(quote.end, quote.start, -1)
    at_words = sorted(ends, key=lambda end: not quote.passage.text[end : end + 1].isspace())
    shortened = (replace(quote, end=end) for end in at_words)
    return next(([each] for each in shortened if room.holds(write([each]))), [])


def _runs(passage: Passage, quotes: list[Quote]) -> Iterator[str]:
    spans: list[list[int]] = []
    for quote in sorted(quotes, key=lambda quote: quote.start):
        if spans and not passage.text[spans[-1][1] : quote.start].strip():
            spans[-1][1] = quote.end
        else:
            spans.append([quote.start, quote.end])
    return (without_markers(_MARKUP.sub("", passage.text[start:end])) for start, end in spans)
