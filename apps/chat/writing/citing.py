"""Which of its grounds an answer cites, and what the user is told when it cites none."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from apps.chat.answer import Answer
from apps.chat.events import Steps
from apps.chat.models import KnowledgeSource
from apps.chat.question import Question
from apps.chat.writing import lead_ins, notices
from apps.chat.writing.grounds import Grounds
from apps.core.modes import Mode
from apps.core.text import one_line
from apps.language.citations import Source, check_citations
from apps.language.turns.novelty import asks_for_something_new


def quote(question: Question, answer: Answer, grounds: Grounds) -> Steps[Answer]:
    answer = replace(
        answer,
        source=KnowledgeSource.VAULT if grounds.own else KnowledgeSource.REASONING,
        citations=_citations(grounds.cited),
        quoted=True,
        is_reusable=grounds.is_complete,
    )
    text = f"{lead_ins.quoted(grounds.cited)}\n\n{grounds.summary}"
    answer = yield from notices.tell(question, answer, text)
    return (yield from _admit_left_out(question, answer, grounds))


def cite(question: Question, answer: Answer, written: str, grounds: Grounds) -> Steps[Answer]:
    _, cited = check_citations(written, grounds.cited)
    if not cited and (cited := _should_have_cited(question, grounds)):
        quotes = (f"> {one_line(it.excerpt)} [{it.number}]" for it in cited)
        warning = "\n\n".join([lead_ins.uncited(cited), *quotes])
        warned = yield from notices.remark(question, answer, warning)
        # It is cached only with its warning, for which JSON or a limit may leave no room.
        is_reusable = answer.is_reusable and warned.text != answer.text
        answer = replace(warned, uncited=True, needs_review=True, is_reusable=is_reusable)
    if grounds.own:
        is_mixed = question.mode.deliberates or answer.uncited
        answer = replace(
            answer, source=KnowledgeSource.HYBRID if is_mixed else KnowledgeSource.VAULT
        )
    answer = replace(answer, citations=_citations(cited))
    return (yield from _admit_left_out(question, answer, grounds))


def _should_have_cited(question: Question, grounds: Grounds) -> list[Source]:
    """JSON has no markers; a poem needs none; a tool's result or an image may hold the answer."""
    request = question.request
    has_other_source = request.tools.steps or request.images
    is_free = (
        request.json_schema is not None or has_other_source or asks_for_something_new(question.text)
    )
    owed = Grounds(grounds.own) if is_free or grounds.may_pass_over else grounds
    return owed.cited[:2]


def _admit_left_out(question: Question, answer: Answer, grounds: Grounds) -> Steps[Answer]:
    if question.mode is Mode.COUNCIL and grounds.own and grounds.own.left_out:
        return (yield from notices.remark(question, answer, notices.left_out(grounds.own.left_out)))
    return answer


def _citations(sources: Sequence[Source]) -> list[dict[str, Any]]:
    return [source.as_citation() for source in sorted(sources, key=lambda source: source.number)]
