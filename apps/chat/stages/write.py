"""Computes an answer from what was read: in the mode's way with a model, or else in quotes."""

from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial

from django.conf import settings

from apps.answercache.lookup import curated
from apps.answercache.lookup.curated import Curated
from apps.answercache.types import LibraryBasis
from apps.chat.answer import Answer
from apps.chat.events import Steps
from apps.chat.models import KnowledgeSource
from apps.chat.question import Question
from apps.chat.stages.interruption import interruptible, unfinished
from apps.chat.stages.read import Reading
from apps.chat.writing import call, citing, context, notices
from apps.chat.writing.call import Task, Written
from apps.chat.writing.contemplate import contemplate
from apps.chat.writing.council import deliberate
from apps.chat.writing.grounds import Grounds
from apps.chat.writing.notices import remark, tell
from apps.chat.writing.parts import Basis
from apps.core.modes import Mode
from apps.core.text import estimate_tokens
from apps.encyclopedia import integrity
from apps.escalation.decisions import Decision
from apps.providers.run import Run
from apps.providers.types import ChatModel, Stop
from apps.retrieval.research.libraries import Consulted
from apps.retrieval.types import Research

_WRITERS = {Mode.CONTEMPLATE: contemplate, Mode.COUNCIL: deliberate}
_STOP_NOTICES = {Stop.CUT_OFF: notices.CUT_OFF, Stop.REFUSED: notices.REFUSED}
_LEAST_ANSWER_TOKENS = 100


def write(
    question: Question,
    decision: Decision,
    reading: Reading,
    run: Run,
    consulted: Consulted | None,
    if_cut_short: Callable[[Answer], None],
) -> Steps[Answer]:
    model = call.answering_model(question.mode)
    grounds = Grounds.of(reading.research, consulted, for_model=model is not None)
    answer = _after_reading(question, decision, reading, consulted)
    if _ends_with_nothing_found(question, answer, consulted):
        # After an offer, the general answer that came with it is the more useful one to keep.
        answer = replace(answer, source=KnowledgeSource.VAULT, is_reusable=not question.has_consent)
        return (yield from tell(question, answer, notices.NOTHING_FOUND))
    answer = replace(answer, curated=_curated_near(question, run))
    if model and (not settings.CURATED_ONLY or answer.curated or grounds):
        shown = () if question.wants_own_documents else answer.curated
        prompt = context.build(question, decision.documents, grounds, shown)
        answer = replace(
            answer,
            source_ids=answer.source_ids | prompt.source_ids,
            bases=answer.bases | prompt.bases,
            library=replace(answer.library, sources=prompt.library_sources),
        )
        task = Task(prompt.request, grounds.cited, run)
        writing = _write_with(model, task, question, answer, grounds)
        so_far = partial(unfinished, answer, grounds)
        return (yield from interruptible(writing, lambda text: if_cut_short(so_far(text))))
    if grounds:
        answer = replace(answer, library=replace(answer.library, sources=grounds.library_sources))
        return (yield from citing.quote(question, answer, grounds))
    if courtesy := notices.courtesy_for(question.text):
        return (yield from tell(question, Answer(is_an_answer=False), courtesy))
    return (yield from tell(question, replace(answer, is_unanswered=True), notices.no_answer()))


def _after_reading(
    question: Question, decision: Decision, reading: Reading, consulted: Consulted | None
) -> Answer:
    research, digest = reading.research, None if consulted is None else consulted.digest
    return Answer(
        documents_indexing=reading.documents_indexing,
        relevant_documents=len(decision.documents),
        searched_now=research is not None,
        found_nothing=research is not None and not research.found,
        source_ids=frozenset(research.document_ids if research else ()),
        bases=_bases_of_reading(question, decision) if research else frozenset(),
        shared_indexing=0 if consulted is None else question.key.libraries.indexing,
        library=LibraryBasis(question.key.libraries.stamp, digest),
    )


def _ends_with_nothing_found(
    question: Question, answer: Answer, consulted: Consulted | None
) -> bool:
    tools = question.request.tools
    can_go_on = tools.must_call or tools.steps or (consulted and consulted.is_sure)
    return answer.found_nothing and question.wants_own_documents and not can_go_on


def _curated_near(question: Question, run: Run) -> list[Curated]:
    query = question.query_in_context
    near = curated.near(query, question.versions, question.domain, libraries=question.key.libraries)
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


def _write_with(
    model: ChatModel, task: Task, question: Question, answer: Answer, grounds: Grounds
) -> Steps[Answer]:
    answer = yield from _announce_reading(question, answer, grounds.own)
    if most := task.request.max_tokens:
        left = most - estimate_tokens(answer.text)
        task = replace(task, request=replace(task.request, max_tokens=left))
    writer = None if question.request.tools.must_call else _WRITERS.get(question.mode)
    written = yield from (writer or call.write)(model, task)
    answer = replace(
        answer,
        text=answer.text + written.text,
        stop=written.stop,
        is_reusable=written.stop is Stop.COMPLETE and grounds.is_complete,
    )
    if written.tool_calls:
        calls = question.request.tools.to_run(written.tool_calls)
        return replace(answer, tool_calls=calls, is_an_answer=False)
    if settings.CURATED_ONLY and written.text.strip() == notices.no_answer():
        return replace(answer, is_unanswered=True, is_reusable=False)
    if grounds:
        answer = yield from citing.cite(question, answer, written.text, grounds)
    if notice := _STOP_NOTICES.get(written.stop):
        answer = yield from remark(question, answer, notice)
    is_from_library_alone = bool(answer.citations) and not (answer.is_private or answer.uncited)
    if question.mode.deliberates or is_from_library_alone:
        # Passages that it rightly passed over are no evidence against it.
        sources = grounds.cited if answer.citations else []
        answer = _scored(question, answer, written, replace(task, sources=sources))
    return answer


def _announce_reading(
    question: Question, answer: Answer, findings: Research | None
) -> Steps[Answer]:
    """Deeper modes read without asking, so they say that they did, once."""
    if not (answer.searched_now and question.mode.deliberates and question.versions.vault):
        return answer
    # Council searches for every question, and most have nothing to do with the vault.
    if not (findings or answer.relevant_documents):
        return answer
    said, request = notices.HAVE_READ if findings else notices.NOTHING_FOUND, question.request
    is_known = any(said in step.content for step in request.tools.steps)
    if is_known or not request.room.holds("", said, spare_tokens=_LEAST_ANSWER_TOKENS):
        return answer
    return (yield from remark(question, answer, f"{said}\n\n"))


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
