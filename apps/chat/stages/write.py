"""Computes an answer from what was read: in the mode's way with a model, or else in quotes."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from django.conf import settings

from apps.answercache.lookup import curated
from apps.answercache.lookup.curated import Curated
from apps.chat.answer import Answer
from apps.chat.events import Steps
from apps.chat.models import KnowledgeSource
from apps.chat.question import Question
from apps.chat.stages.read import Reading
from apps.chat.writing import call, context, notices
from apps.chat.writing.call import Task, Written
from apps.chat.writing.contemplate import contemplate
from apps.chat.writing.council import deliberate
from apps.chat.writing.notices import remark, tell
from apps.chat.writing.parts import Basis
from apps.core.modes import Mode
from apps.core.text import estimate_tokens, one_line
from apps.encyclopedia import integrity
from apps.escalation.decisions import Decision
from apps.language.citations import Source, check_citations
from apps.language.courtesies import only_thanks
from apps.providers.query import Query
from apps.providers.run import Run
from apps.providers.types import ChatModel, Stop
from apps.retrieval.types import Research

_WRITERS = {Mode.CONTEMPLATE: contemplate, Mode.COUNCIL: deliberate}
_STOP_NOTICES = {Stop.CUT_OFF: notices.CUT_OFF, Stop.REFUSED: notices.REFUSED}
_LEAST_ANSWER_TOKENS = 100


def write(question: Question, decision: Decision, reading: Reading, run: Run) -> Steps[Answer]:
    research = reading.research
    findings = research if research and research.found else None
    answer = Answer(
        documents_indexing=reading.documents_indexing,
        searched_now=research is not None,
        found_nothing=research is not None and findings is None,
        source_ids=frozenset(research.document_ids if research else ()),
        bases=_bases_of_reading(question, decision) if research else frozenset(),
    )
    tools = question.request.tools
    is_for_model = tools.must_call or tools.steps
    if answer.found_nothing and question.wants_own_documents and not is_for_model:
        # After an offer, the general answer that came with it is the more useful one to keep.
        answer = replace(answer, source=KnowledgeSource.VAULT, is_reusable=not question.has_consent)
        return (yield from tell(question, answer, notices.NOTHING_FOUND))
    answer = replace(answer, curated=_curated_near(question, run))
    is_in_scope = not settings.CURATED_ONLY or answer.curated or findings
    if is_in_scope and (model := call.answering_model(question.mode)):
        shown = () if question.wants_own_documents else answer.curated
        prompt = context.build(question, decision.documents, findings, shown)
        source_ids = answer.source_ids | prompt.source_ids
        answer = replace(answer, source_ids=source_ids, bases=answer.bases | prompt.bases)
        task = Task(prompt.request, findings.cited if findings else [], run)
        return (yield from _write_with(model, task, question, answer, findings))
    if findings:
        return (yield from _quote(question, answer, findings))
    if only_thanks(question.text):
        return (yield from tell(question, replace(answer, is_an_answer=False), notices.WELCOME))
    return (yield from tell(question, replace(answer, is_unanswered=True), notices.no_answer()))


def _curated_near(question: Question, run: Run) -> list[Curated]:
    query, previous = question.key.query, question.history.previous
    if previous and question.leans_on_history:
        query = Query(f"{previous.question} {question.text}")
    near = curated.near(query, question.versions, question.domain)
    for entry in near:
        run.note("curated", entry_id=str(entry.id), similarity=round(entry.similarity, 3))
    return near


def _bases_of_reading(question: Question, decision: Decision) -> frozenset[Basis]:
    applies = {
        # Research remembers what the conversation has read.
        Basis.HISTORY: bool(question.history.pairs),
        Basis.WHOLE_VAULT: question.is_about_whole_vault(decision.documents),
    }
    return frozenset(basis for basis in applies if applies[basis])


def _quote(question: Question, answer: Answer, findings: Research) -> Steps[Answer]:
    answer = replace(
        answer,
        source=KnowledgeSource.VAULT,
        citations=_citations(findings.cited),
        quoted=True,
        is_reusable=findings.is_complete,
    )
    answer = yield from tell(question, answer, f"{notices.QUOTED}\n\n{findings.summary}")
    return (yield from _admit_left_out(question, answer, findings))


def _write_with(
    model: ChatModel, task: Task, question: Question, answer: Answer, findings: Research | None
) -> Steps[Answer]:
    answer = yield from _announce_reading(question, answer, findings)
    if most := task.request.max_tokens:
        left = most - estimate_tokens(answer.text)
        task = replace(task, request=replace(task.request, max_tokens=left))
    writer = None if question.request.tools.must_call else _WRITERS.get(question.mode)
    written = yield from (writer or call.write)(model, task)
    answer = replace(
        answer,
        text=answer.text + written.text,
        stop=written.stop,
        is_reusable=written.stop is Stop.COMPLETE and (not findings or findings.is_complete),
    )
    if written.tool_calls:
        calls = question.request.tools.to_run(written.tool_calls)
        return replace(answer, tool_calls=calls, is_an_answer=False)
    if settings.CURATED_ONLY and written.text.strip() == notices.no_answer():
        return replace(answer, is_unanswered=True, is_reusable=False)
    if findings:
        answer = yield from _cite(question, answer, written, findings)
    if notice := _STOP_NOTICES.get(written.stop):
        answer = yield from remark(question, answer, notice)
    if question.mode.deliberates:
        answer = _scored(question, answer, written, task)
    return answer


def _announce_reading(
    question: Question, answer: Answer, findings: Research | None
) -> Steps[Answer]:
    """Deeper modes read without asking, so they say that they did, once."""
    if not (answer.searched_now and question.mode.deliberates and question.versions.vault):
        return answer
    said, request = notices.HAVE_READ if findings else notices.NOTHING_FOUND, question.request
    is_known = any(said in step.content for step in request.tools.steps)
    if is_known or not request.room.holds("", said, spare_tokens=_LEAST_ANSWER_TOKENS):
        return answer
    return (yield from remark(question, answer, f"{said}\n\n"))


def _cite(
    question: Question, answer: Answer, written: Written, findings: Research
) -> Steps[Answer]:
    _, cited = check_citations(written.text, findings.cited)
    if not cited:
        cited = list(findings.cited[:2])
        quotes = (f"> {one_line(it.excerpt)} [{it.number}]" for it in cited)
        warned = yield from remark(question, answer, "\n\n".join([notices.UNCITED, *quotes]))
        # It is cached only with its warning, for which JSON or a limit may leave no room.
        is_reusable = answer.is_reusable and warned.text != answer.text
        answer = replace(warned, uncited=True, needs_review=True, is_reusable=is_reusable)
    is_mixed = question.mode.deliberates or answer.uncited
    source = KnowledgeSource.HYBRID if is_mixed else KnowledgeSource.VAULT
    answer = replace(answer, citations=_citations(cited), source=source)
    return (yield from _admit_left_out(question, answer, findings))


def _admit_left_out(question: Question, answer: Answer, findings: Research) -> Steps[Answer]:
    if question.mode is Mode.COUNCIL and findings.left_out:
        return (yield from remark(question, answer, notices.left_out(findings.left_out)))
    return answer


def _scored(question: Question, answer: Answer, written: Written, task: Task) -> Answer:
    """Quotations are checked at once. The verifier reads the rest after the answer has gone."""
    material = integrity.Material(
        answer=written.text.removesuffix(written.disagreements),
        question=question.text,
        evidence={it.number: f"{it.heading}\n\n{it.excerpt}".strip() for it in task.sources},
        is_complete=written.stop is Stop.COMPLETE and written.had_every_step,
        panel=written.opinions,
        disputed=written.is_disputed,
    )
    scored = integrity.score(**asdict(material), only_quotes=True)
    has_support = material.evidence or material.panel
    is_pending = bool(settings.VERIFIER and has_support) and scored.parts["support"] < 1
    task.run.note("integrity", score=scored.score, **scored.parts, pending=is_pending)
    return replace(answer, integrity=scored, unchecked=material if is_pending else None)


def _citations(sources: Sequence[Source]) -> list[dict[str, Any]]:
    return [
        {
            "number": source.number,
            "document_id": str(source.document_id),
            "title": source.title,
            "path": source.path,
            "heading": source.heading,
            "page": source.page,
            "excerpt": source.excerpt,
        }
        for source in sorted(sources, key=lambda source: source.number)
    ]
