"""Computes an answer: Layer 3 if the gate is open, then the mode's way of writing."""

from collections.abc import Sequence
from typing import Any

from apps.chat import context, notices
from apps.chat.contemplate import contemplate
from apps.chat.council import deliberate, is_disputed
from apps.chat.events import Delta, Progress, Steps
from apps.chat.exchange import Exchange, Outcome
from apps.chat.models import KnowledgeSource
from apps.chat.writing import Task, Written, write
from apps.core import prompts
from apps.core.modes import Mode
from apps.encyclopedia import integrity
from apps.providers import registry
from apps.providers.types import ChatModel, ChatRequest, Message, Stop
from apps.retrieval.citations import check_citations
from apps.retrieval.research import research
from apps.retrieval.types import Research, Source

_WRITERS = {Mode.CONTEMPLATE: contemplate, Mode.COUNCIL: deliberate}
_STOP_NOTICES = {Stop.CUT_OFF: notices.CUT_OFF, Stop.REFUSED: notices.REFUSED}


def answering_model(mode: Mode) -> ChatModel | None:
    if mode is Mode.QUICK:
        return registry.fast_model() or registry.main_model()
    if mode is Mode.COUNCIL:
        return registry.main_model() or next(iter(registry.council_models()), None)
    return registry.main_model()


def compose(exchange: Exchange) -> Steps[Outcome]:
    model = answering_model(exchange.mode)
    outcome = Outcome("")
    findings = yield from _read_vault(exchange, outcome, for_model=model is not None)
    if outcome.found_nothing and exchange.wants_own_documents:
        yield from _say_nothing_found(exchange, outcome)
    elif model:
        yield from _write_with(model, exchange, outcome, findings)
    elif findings:
        yield from _quote(exchange, outcome, findings)
    else:
        yield from say(outcome, notices.NO_MODEL)
    return outcome


def say(outcome: Outcome, paragraph: str) -> Steps[None]:
    piece = f"\n\n{paragraph}" if outcome.text else paragraph
    outcome.text += piece
    yield Delta(piece)


def remark(exchange: Exchange, outcome: Outcome, paragraph: str) -> Steps[None]:
    """Words of our own beside a model's, which would spoil an answer that must be JSON."""
    if exchange.request.json_schema is None:
        yield from say(outcome, paragraph)


def _read_vault(exchange: Exchange, outcome: Outcome, *, for_model: bool) -> Steps[Research | None]:
    if not exchange.reads_vault:
        return None
    yield Progress("reading", notices.READING)
    findings = research(
        user_id=exchange.user_id,
        query=exchange.key.query,
        run=exchange.run,
        document_ids=exchange.request.document_ids or None,
        conversation_id=exchange.turn.conversation_id,
        for_model=for_model,
        # Who accepts an offer asked a plain question, not for research, and has waited once.
        may_skip_agent=exchange.has_consent and not exchange.mode.deliberates,
    )
    outcome.searched_now = outcome.is_from_vault = True
    outcome.found_nothing = not findings.found
    outcome.source_ids.update(findings.document_ids)
    return findings if findings.found else None


def _say_nothing_found(exchange: Exchange, outcome: Outcome) -> Steps[None]:
    outcome.source = KnowledgeSource.VAULT
    # After an offer, the general answer that came with it is the more useful one to keep.
    outcome.is_reusable = not exchange.has_consent
    yield from say(outcome, notices.NOTHING_FOUND)


def _quote(exchange: Exchange, outcome: Outcome, findings: Research) -> Steps[None]:
    outcome.source = KnowledgeSource.VAULT
    outcome.is_reusable = findings.is_complete
    outcome.citations = _citations(findings.cited)
    yield from say(outcome, f"{notices.QUOTED}\n\n{findings.summary}")
    yield from _admit_left_out(exchange, outcome, findings)


def _write_with(
    model: ChatModel, exchange: Exchange, outcome: Outcome, findings: Research | None
) -> Steps[None]:
    task = _task(exchange, outcome, findings)
    yield from _introduce(exchange, outcome, findings)
    written = yield from _WRITERS.get(exchange.mode, write)(model, task)
    outcome.text += written.text
    outcome.stop = written.stop
    outcome.is_reusable = written.stop is Stop.COMPLETE and (not findings or findings.is_complete)
    if findings:
        yield from _cite(exchange, outcome, written, findings)
    if notice := _STOP_NOTICES.get(written.stop):
        yield from remark(exchange, outcome, notice)
    if exchange.mode.deliberates:
        _score(exchange, outcome, written, task)


def _task(exchange: Exchange, outcome: Outcome, findings: Research | None) -> Task:
    layer_one, history, turn = context.build(exchange), exchange.history, exchange.turn
    outcome.source_ids |= layer_one.source_ids | history.source_ids
    outcome.is_private = bool(layer_one.is_private or history.pairs or outcome.source_ids)
    # The model reads a follow-up in its conversation, as written; a "yes" stands for its question.
    prompt = turn.question if exchange.has_consent else turn.message
    sources = findings.cited if findings else []
    if findings:
        prompt = prompts.render(
            "chat/grounded", summary=findings.summary, sources=sources, question=prompt
        )
    request = ChatRequest(
        system=layer_one.system,
        messages=[*history.messages(), Message("user", prompt)],
        max_tokens=exchange.request.max_tokens,
        json_schema=exchange.request.json_schema,
    )
    return Task(request, sources, exchange.run)


def _introduce(exchange: Exchange, outcome: Outcome, findings: Research | None) -> Steps[None]:
    """Deeper modes read without asking, so they say that they did."""
    if outcome.searched_now and exchange.mode.deliberates and exchange.versions.vault:
        said = notices.HAVE_READ if findings else notices.NOTHING_FOUND
        yield from remark(exchange, outcome, f"{said}\n\n")


def _cite(
    exchange: Exchange, outcome: Outcome, written: Written, findings: Research
) -> Steps[None]:
    _, cited = check_citations(written.text, findings.cited)
    if not cited:
        cited = list(findings.cited[:2])
        outcome.is_uncited = outcome.needs_review = True
        # It is cached only with its warning, which a JSON answer cannot carry.
        outcome.is_reusable &= exchange.request.json_schema is None
        quotes = (f"> {_one_line(source.excerpt)} [{source.number}]" for source in cited)
        yield from remark(exchange, outcome, "\n\n".join([notices.UNCITED, *quotes]))
    outcome.citations = _citations(cited)
    is_mixed = exchange.mode.deliberates or outcome.is_uncited
    outcome.source = KnowledgeSource.HYBRID if is_mixed else KnowledgeSource.VAULT
    yield from _admit_left_out(exchange, outcome, findings)


def _admit_left_out(exchange: Exchange, outcome: Outcome, findings: Research) -> Steps[None]:
    if exchange.mode is Mode.COUNCIL and findings.left_out:
        yield from remark(exchange, outcome, notices.left_out(findings.left_out))


def _score(exchange: Exchange, outcome: Outcome, written: Written, task: Task) -> None:
    outcome.integrity = integrity.score(
        answer=written.text.removesuffix(written.disagreements),
        question=exchange.turn.question,
        evidence={source.number: source.excerpt for source in task.sources},
        is_complete=written.stop is Stop.COMPLETE and written.had_every_step,
        panel=written.opinions,
        disputed=is_disputed(written),
    )
    exchange.run.note("integrity", score=outcome.integrity.score, **outcome.integrity.parts)


def _one_line(excerpt: str) -> str:
    """A document's own "[3]" must not pass for one of our markers."""
    return " ".join(excerpt.split()).translate(str.maketrans("[]", "()"))


def _citations(sources: Sequence[Source]) -> list[dict[str, Any]]:
    return [
        {
            "number": source.number,
            "document_id": str(source.document_id),
            "title": source.title,
            "page": source.page,
            "excerpt": source.excerpt,
        }
        for source in sorted(sources, key=lambda source: source.number)
    ]
