"""Builds what research returns, and chooses the quotes that fit in it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from apps.core.text import estimate_tokens, one_line, truncate_to_tokens
from apps.language.sentences import is_row
from apps.retrieval.research.quoting import introduced_by, is_code
from apps.retrieval.types import Findings, Passage, Quote, Research

NOT_FOUND = "I could not find this in your documents."
# For a reader.
QUOTED_CHARACTERS = 560

# A reader is shown only sentences that come near the best one; a model can skim the rest.
_MARGIN = 0.9
_SHARE_FOR_OTHER_SECTIONS = 0.2
# Rows of a table are all much alike, and the wrong one misleads.
_MARGIN_FOR_ROWS = 0.12
_MOST_TRIED = 200
# Of text that was not read as Markdown: a stray fence would turn the markers after it into code.
_MARKUP = re.compile(r"^#{1,6} |`{3,}", re.M)


@dataclass(frozen=True)
class SizeLimit:
    tokens: int
    characters: int | None = None

    def holds(self, text: str) -> bool:
        is_short = self.characters is None or len(text) <= self.characters
        return is_short and estimate_tokens(text) <= self.tokens


def from_quotes(
    findings: Findings, limit: SizeLimit, *, for_model: bool, first: int = 1
) -> Research:
    """`first` is the number of its first source."""
    choose = for_a_model if for_model else _for_a_reader
    quotes = choose(findings, limit) if findings.quotes else []
    if not quotes:
        return nothing_found(limit.tokens)
    cited = list(by_passage(quotes))
    left_out = findings.unread + len(findings.passages) - len(cited)
    summary = _written(quotes, first)
    return found(
        summary,
        cited,
        findings.passages,
        findings.confidence,
        left_out,
        is_quoted=True,
        first=first,
    )


def nothing_found(tokens: int) -> Research:
    return Research(truncate_to_tokens(NOT_FOUND, tokens), stop_reason="not_found")


def found(
    summary: str,
    cited: list[Passage],
    consulted: Sequence[Passage],
    confidence: float,
    left_out: int,
    *,
    is_quoted: bool,
    first: int = 1,
) -> Research:
    ordered = enumerate(dict.fromkeys([*cited, *consulted]), first)
    return Research(
        summary=summary,
        sources=[passage.as_source(n, cited=n < first + len(cited)) for n, passage in ordered],
        found=True,
        is_quoted=is_quoted,
        confidence=confidence,
        left_out=left_out,
    )


def _for_a_reader(findings: Findings, limit: SizeLimit) -> list[Quote]:
    if findings.is_overview:
        return _fitting(findings, findings.quotes, limit)
    near = [quote for quote in findings.quotes if _is_near(quote, findings.quotes[0])]
    # What search put first, and what a link leads to, can be far from the question in meaning.
    openers = _openers(findings)
    hop = [quote for quote in openers if quote.passage.is_second_hop]
    best = [near[0], *introduced_by(near[0])]
    return _fitting(findings, [*best, *near[1:2], *openers[:1], *hop[:1], *near[2:]], limit)


def _openers(findings: Findings) -> list[Quote]:
    """Each passage's best sentence, in the passages' order."""
    best_of = {quote.passage: quote for quote in reversed(findings.quotes)}
    return [best_of[passage] for passage in findings.passages if passage in best_of]


def for_a_model(findings: Findings, limit: SizeLimit) -> list[Quote]:
    """Each leading passage's best sentence, then the whole best passage, then the rest."""
    if findings.is_overview:
        return _fitting(findings, findings.quotes, limit)
    openers = _openers(findings)[:5]
    context = [quote for quote in findings.quotes if quote.passage == findings.quotes[0].passage]
    return _fitting(findings, [*findings.quotes[:3], *openers, *context, *findings.quotes], limit)


def by_passage(quotes: Sequence[Quote]) -> dict[Passage, list[str]]:
    """Passages in the quotes' order, each with its runs of neighbouring sentences."""
    passages = dict.fromkeys(quote.passage for quote in quotes)
    return {p: list(_runs(p, [q for q in quotes if q.passage == p])) for p in passages}


def _written(quotes: Sequence[Quote], first: int = 1) -> str:
    """Every line ends in its marker, by which a deleted document's lines are found again."""
    lines = []
    for number, (passage, runs) in enumerate(by_passage(quotes).items(), first):
        section = passage.section
        for run in runs:
            if is_code(run):
                lines.append(f"{run}\n[{number}]")
            else:
                lines.append(f"{section}: {run} [{number}]" if section else f"{run} [{number}]")
                section = ""
    return "\n".join(lines)


def _is_near(quote: Quote, best: Quote) -> bool:
    behind = best.score - quote.score
    own, other = best.passage, quote.passage
    if (own.document_id, own.heading) != (other.document_id, other.heading):
        return behind <= min(_MARGIN, _SHARE_FOR_OTHER_SECTIONS * best.score)
    return behind <= (_MARGIN_FOR_ROWS if is_row(quote.text) else _MARGIN)


def _fitting(findings: Findings, wanted: Sequence[Quote], limit: SizeLimit) -> list[Quote]:
    chosen: dict[str, Quote] = {}
    for quote in wanted[:_MOST_TRIED]:
        if quote.text not in chosen and limit.holds(_written([*chosen.values(), quote])):
            chosen[quote.text] = quote
        elif not chosen:
            return _cut_to_fit(quote, limit)
    if findings.is_overview:
        return sorted(chosen.values(), key=lambda quote: quote.passage.chunk_id)
    return list(chosen.values())


def _cut_to_fit(quote: Quote, limit: SizeLimit) -> list[Quote]:
    ends = range(quote.end, quote.start, -1)
    at_words = sorted(ends, key=lambda end: not quote.passage.text[end : end + 1].isspace())
    shortened = (replace(quote, end=end) for end in at_words)
    return next(([each] for each in shortened if limit.holds(_written([each]))), [])


def _runs(passage: Passage, quotes: list[Quote]) -> Iterator[str]:
    spans: list[list[int]] = []
    for quote in sorted(quotes, key=lambda quote: quote.start):
        gap = passage.text[spans[-1][1] : quote.start] if spans else "\n"
        if gap.strip(" "):
            spans.append([quote.start, quote.end])
        else:
            spans[-1][1] = quote.end
    for start, end in spans:
        text = passage.text[start:end]
        yield text if is_code(text) else one_line(_MARKUP.sub("", text))
