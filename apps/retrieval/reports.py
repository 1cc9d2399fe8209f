"""Builds what research hands back: from the agent's words, from quotes, or from nothing."""

from collections.abc import Sequence

from apps.core.text import truncate_to_tokens
from apps.retrieval import handback
from apps.retrieval.agent.ledger import Ledger
from apps.retrieval.citations import renumber
from apps.retrieval.types import Findings, Passage, Research

NOT_FOUND = "I could not find this in your documents."


def from_agent(text: str, ledger: Ledger, tokens: int) -> Research | None:
    """None unless the text, once cut to its budget, cites a passage that the model was shown."""
    # Numbers only grow by a digit or so when they are put in order; keep a little room for that.
    summary, numbers = renumber(
        truncate_to_tokens(text.strip(), tokens * 97 // 100), ledger.sources
    )
    cited = [ledger.passages[old - 1] for old in numbers]
    if not cited:
        return None
    confidence = max(ledger.confidence[passage.chunk_id] for passage in cited)
    return _found(summary, cited, ledger.passages, confidence, ledger.left_out, is_quoted=False)


def from_quotes(findings: Findings, room: handback.Room, *, for_model: bool) -> Research:
    choose = handback.for_a_model if for_model else handback.for_a_reader
    quotes = choose(findings, room) if findings.quotes else []
    if not quotes:
        return nothing_found(room.tokens)
    cited = list(handback.by_passage(quotes))
    left_out = findings.unread + len(findings.passages) - len(cited)
    summary = handback.write(quotes)
    return _found(summary, cited, findings.passages, findings.confidence, left_out, is_quoted=True)


def nothing_found(tokens: int) -> Research:
    return Research(truncate_to_tokens(NOT_FOUND, tokens), stop_reason="not_found")


def _found(
    summary: str,
    cited: list[Passage],
    consulted: Sequence[Passage],
    confidence: float,
    left_out: int,
    *,
    is_quoted: bool,
) -> Research:
    ordered = enumerate(dict.fromkeys([*cited, *consulted]), 1)
    return Research(
        summary=summary,
        sources=[passage.as_source(n, cited=n <= len(cited)) for n, passage in ordered],
        found=True,
        is_quoted=is_quoted,
        confidence=confidence,
        left_out=left_out,
    )
