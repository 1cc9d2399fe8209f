"""Has the model write FAQ entries from a stretch of a library document, and vets each one."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.db import transaction

from apps.answercache.citing.services import choose_passage
from apps.answercache.faq.content import Content, tidied
from apps.answercache.faq.selectors import staff_wordings
from apps.answercache.locks import lock_faq
from apps.answercache.lookup.explain import trial_lookup
from apps.answercache.matching import pairs
from apps.answercache.matching.verdicts import Verdict
from apps.answercache.models import FaqProposal, PhrasingKind
from apps.chat.stages.look_up import tiers_by_priority
from apps.console.proposals import review
from apps.core import prompts
from apps.core.errors import AppError, Conflict
from apps.encyclopedia import integrity
from apps.language.citations import strip_markers
from apps.providers import registry
from apps.providers.query import Query
from apps.providers.run import Run
from apps.providers.structured import ask_json
from apps.providers.types import ChatRequest, Message, ModelError
from apps.vault.models import Chunk

NO_ROOM = "The FAQ and the open proposals fill its limit. Retire or dismiss some first."

MOST_PASSAGES_READ = 24
_PASSAGES_A_CALL = 6
_ENTRIES_A_CALL = 6
_LONGEST_QUESTION, _LONGEST_ANSWER = 300, 1500
_PROPOSED, _ANSWERED, _UNSUPPORTED = "proposed", "already known", "not borne out by their passage"
_FIELDS = {"passage": "integer", "question": "string", "answer": "string"}
_ENTRY = {
    "type": "object",
    "properties": {name: {"type": kind} for name, kind in _FIELDS.items()},
    "required": list(_FIELDS),
    "additionalProperties": False,
}
_SCHEMA = {
    "type": "object",
    "properties": {"entries": {"type": "array", "items": _ENTRY}},
    "required": ["entries"],
    "additionalProperties": False,
}


@dataclass
class Report:
    # Zero once the end is reached.
    next_position: int
    counts: Counter[str] = field(default_factory=Counter)
    problem: str = ""

    @property
    def summary(self) -> str:
        skipped = (
            f", {self.counts[it]} {it}" for it in (_ANSWERED, _UNSUPPORTED) if self.counts[it]
        )
        rest = "Ask again to read on." if self.next_position else ""
        counted = f"{self.counts[_PROPOSED]} {_PROPOSED}{''.join(skipped)}."
        return f"{counted} {self.problem or rest}".strip()


def propose_from(document_id: UUID, position: int) -> Report:
    chunks = Chunk.objects.filter(document_id=document_id, document__searchable=True)
    unread = chunks.filter(position__gte=position).select_related("document").defer("embedding")
    stretch, report = list(unread.order_by("position")[:MOST_PASSAGES_READ]), Report(position)
    try:
        for start in range(0, len(stretch), _PASSAGES_A_CALL):
            batch = stretch[start : start + _PASSAGES_A_CALL]
            for written in _written_from(batch):
                report.counts[_vet(written, batch)] += 1
            report.next_position = batch[-1].position + 1
    except AppError as error:
        report.problem = f"It stopped early. {error.message}"
    if not chunks.filter(position__gte=report.next_position).exists():
        report.next_position = 0
    return report


def _written_from(batch: Sequence[Chunk]) -> list[dict[str, Any]]:
    if (model := registry.main_model()) is None:
        raise Conflict("No model is set.")
    if review.room() <= 0:
        raise Conflict(NO_ROOM)
    shown = prompts.render("console/proposals_input", title=batch[0].document.title, chunks=batch)
    request = ChatRequest(
        system=prompts.render("console/proposals", most=_ENTRIES_A_CALL),
        messages=[Message("user", shown)],
        json_schema=_SCHEMA,
    )
    if (reply := ask_json(model, request, Run())) is None:
        raise ModelError("The model refused, or its reply could not be read.")
    return list(reply["entries"][:_ENTRIES_A_CALL])


def _vet(written: dict[str, Any], batch: Sequence[Chunk]) -> str:
    """Saves it if it passes. Gives what became of it."""
    content = tidied(Content(written["question"], strip_markers(written["answer"])))
    chunk = dict(enumerate(batch, 1)).get(written["passage"])
    if not (chunk and _is_usable(content) and _is_supported(content, chunk)):
        return _UNSUPPORTED
    if _is_known(Query(content.question), chunk.document_id):
        return _ANSWERED
    with transaction.atomic():
        lock_faq()
        if review.room() <= 0:
            raise Conflict(NO_ROOM)
        passage = choose_passage(chunk_id=chunk.pk, number=1)
        FaqProposal.objects.create(
            passage=passage, question=content.question, answer=content.answer
        )
    return _PROPOSED


def _is_usable(content: Content) -> bool:
    is_brief = len(content.question) <= _LONGEST_QUESTION and len(content.answer) <= _LONGEST_ANSWER
    return is_brief and any(map(str.isalpha, content.question))


def _is_supported(content: Content, chunk: Chunk) -> bool:
    evidence = {1: f"{chunk.heading}\n\n{chunk.text}".strip()}
    scored = integrity.score(
        answer=content.answer, question=content.question, evidence=evidence, is_complete=True
    )
    return scored.parts["support"] == 1


def _is_known(question: Query, document_id: UUID) -> bool:
    """Served, or in the FAQ though not served, or proposed before."""
    wordings = staff_wordings().filter(entry__is_valid=True).exclude(kind=PhrasingKind.COUNTER)
    if wordings.filter(question_hash=question.hash).exists():
        return True
    if trial_lookup(question).find(tiers_by_priority()):
        return True
    earlier = FaqProposal.objects.filter(passage__document_id=document_id)
    texts = (earlier | FaqProposal.objects.filter(is_dismissed=False)).values_list("question")
    return any(_is_the_same(Query(text), question) for (text,) in texts)


def _is_the_same(one: Query, other: Query) -> bool:
    return one.hash == other.hash or pairs.compare(one, other).verdict is Verdict.SAME
