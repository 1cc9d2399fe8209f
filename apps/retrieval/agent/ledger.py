from apps.core import prompts
from apps.core.text import one_line, truncate_to_tokens
from apps.language.citations import Source, place_of, renumber
from apps.retrieval.research import reports
from apps.retrieval.types import Findings, Passage, Research

_LONGEST_NAME = 80


class Ledger:
    """Every passage that a model has been shown, under a number that never changes."""

    def __init__(self, max_chunks: int) -> None:
        self.passages: list[Passage] = []
        self.confidence: dict[int, float] = {}
        self._max_chunks = max_chunks
        self._numbers: dict[int, int] = {}
        self._relevant: set[int] = set()

    @property
    def sources(self) -> list[Source]:
        return [passage.as_source(n, cited=False) for n, passage in enumerate(self.passages, 1)]

    @property
    def left_out(self) -> int:
        return len(self._relevant - self._numbers.keys())

    def has_shown(self, passage: Passage) -> bool:
        return passage.chunk_id in self._numbers

    def show(self, findings: Findings, tokens: int) -> str:
        """The best of the findings as quoted data, or nothing."""
        if not findings.quotes:
            return ""
        self._relevant.update(passage.chunk_id for passage in findings.passages)
        quoted = reports.by_passage(reports.for_a_model(findings, reports.SizeLimit(tokens)))
        shown = [
            {"number": number, "place": shown_place(passage), "text": " … ".join(runs)}
            for passage, runs in quoted.items()
            if (number := self._enter(passage, findings.confidence))
        ]
        return prompts.render("retrieval/passages", passages=shown)

    def report(self, text: str, tokens: int) -> Research | None:
        """None unless the model's text, once cut to its budget, cites a passage that it saw."""
        # Numbers can grow by a digit or so when they are put in order; keep a little room.
        summary, numbers = renumber(
            truncate_to_tokens(text.strip(), tokens * 97 // 100), self.sources
        )
        cited = [self.passages[old - 1] for old in numbers]
        if not cited:
            return None
        confidence = max(self.confidence[passage.chunk_id] for passage in cited)
        return reports.found(
            summary, cited, self.passages, confidence, self.left_out, is_quoted=False
        )

    def _enter(self, passage: Passage, confidence: float) -> int | None:
        if not self.has_shown(passage):
            if len(self.passages) >= self._max_chunks:
                return None
            self.passages.append(passage)
            self._numbers[passage.chunk_id] = len(self.passages)
        known = self.confidence.get(passage.chunk_id, 0.0)
        self.confidence[passage.chunk_id] = max(known, confidence)
        return self._numbers[passage.chunk_id]


def shown_place(passage: Passage | Source) -> str:
    heading, path = passage.heading[-_LONGEST_NAME:], passage.path[-_LONGEST_NAME:]
    return one_line(place_of(passage.title[:_LONGEST_NAME], heading, path))
