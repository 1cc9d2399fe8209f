"""One question, from the shallowest layer down: understand, look up, scan, read, write, keep."""

from dataclasses import replace
from functools import partial

from apps.accounts import limits
from apps.answercache.types import Hit
from apps.chat.answer import Answer
from apps.chat.conversations.presenting import present
from apps.chat.conversations.recording import TurnRecord, recording
from apps.chat.events import Finished, Started, Steps
from apps.chat.question import Question
from apps.chat.request import AskRequest
from apps.chat.stages.consult import consult, library_stands_in_for_vault
from apps.chat.stages.keep import keep
from apps.chat.stages.look_up import look_up, new_lookup, serve, suggest
from apps.chat.stages.race import race
from apps.chat.stages.read import read, suffices
from apps.chat.stages.scan import list_documents, offer_unread, scan
from apps.chat.stages.understand import as_asked, understand
from apps.chat.stages.write import write
from apps.chat.writing import notices
from apps.core.modes import Mode
from apps.escalation.decisions import Action, Decision
from apps.providers.run import Run


def ask(request: AskRequest, run: Run) -> Steps[None]:
    """Yields Started, any Progress and Delta, then Finished; or raises, keeping the question."""
    asked = as_asked(request)
    with recording(asked, run) as record:
        yield Started(asked.id, asked.conversation_id)
        question = understand(asked, run)
        if request.tools.must_call:
            answer = yield from _from_lowest_layer(question, run, record)
        elif question.acknowledgement:
            answer = yield from _plainly(question, question.acknowledgement)
        elif listing := list_documents(question, run):
            answer = yield from notices.tell(question, replace(listing, text=""), listing.text)
        else:
            answer = yield from _from_lowest_layer(question, run, record)
        if waiting := answer.documents_indexing + answer.shared_indexing:
            answer = yield from notices.remark(question, answer, notices.still_indexing(waiting))
        turn = record.save_answer(question, answer)
    yield Finished(present(turn, answer.offer if turn.offer_id else None))


def _from_lowest_layer(question: Question, run: Run, record: TurnRecord) -> Steps[Answer]:
    lookup = new_lookup(question, run, may_race=question.mode is Mode.QUICK)
    with look_up(question, lookup) as hits:  # Layer 1
        hit = next(hits, None)
        decision = scan(question, run)  # Layer 2
        while hit and not suffices(hit, question, decision):
            hit = next(hits, None)
        if hit:
            answer = yield from serve(question, hit)
        elif _needs_a_deeper_mode(question, decision):
            answer = yield from _plainly(question, notices.QUICK_DOES_NOT_READ)
        else:
            limits.check_token_budget(question.user_id)
            record.save_question(question)
            reading = yield from read(question, decision, run)  # Layer 3
            consulted = consult(question, reading, run)
            writer = partial(write, question, decision, reading, consulted=consulted)
            written = yield from race(lookup, writer, record.hold)
            if isinstance(written, Hit):
                answer = yield from serve(question, written)
            else:
                answer = keep(question, written, run)
                answer = replace(answer, suggestions=suggest(question, lookup))
    return offer_unread(question, decision, answer)


def _needs_a_deeper_mode(question: Question, decision: Decision) -> bool:
    if decision.action is not Action.UNAVAILABLE or question.request.tools.must_call:
        return False
    return not library_stands_in_for_vault(question)


def _plainly(question: Question, text: str) -> Steps[Answer]:
    return notices.tell(question, Answer(is_an_answer=False), text)
