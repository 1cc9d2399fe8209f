from apps.core import prompts
from apps.retrieval import handback
from apps.retrieval.citations import without_markers
from apps.retrieval.types import Findings, Passage, Source

_LONGEST_TITLE = 80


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
        quoted = handback.by_passage(handback.for_a_model(findings, handback.Room(tokens)))
        shown = [
            {"number": number, "title": shown_title(passage.title), "text": " … ".join(runs)}
            for passage, runs in quoted.items()
            if (number := self._enter(passage, findings.confidence))
        ]
        return prompts.render("retrieval/passages", passages=shown)

    def _enter(self, passage: Passage, confidence: float) -> int | None:
        if not self.has_shown(passage):
            if len(self.passages) >= self._max_chunks:
                return None
            self.passages.append(passage)
            self._numbers[passage.chunk_id] = len(self.passages)
        known = self.confidence.get(passage.chunk_id, 0.0)
        self.confidence[passage.chunk_id] = max(known, confidence)
        return self._numbers[passage.chunk_id]


def shown_title(title: str) -> str:
    return without_markers(" ".join(title.split())[:_LONGEST_TITLE])
