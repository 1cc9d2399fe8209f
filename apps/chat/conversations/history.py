"""Earlier turns as a model may see them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from uuid import UUID

from django.conf import settings
from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import OuterRef, Q, QuerySet

from apps.chat.client_tools import is_step
from apps.chat.conversations.library_sources import bring_up_to_date
from apps.chat.models import Turn
from apps.chat.request import digest
from apps.core.text import estimate_tokens, truncate_to_tokens
from apps.language.normalize import normalize
from apps.language.own_documents.consent import asks_for_own_documents
from apps.language.turns.bearing import may_bear_on
from apps.language.turns.yes_or_no import read_consent
from apps.providers.types import Image, Message
from apps.vault.libraries.access import LibrarySources

_MOST_TURNS = 12
WITHHELD = "(This answer is left out, because a document behind it has since changed.)"
_REJECTED = "(The user rejected this answer as wrong.{})"
_STOPPED = "(The user stopped this answer here.)"


@dataclass(frozen=True)
class Pair:
    message: str
    answer: str
    source_ids: Sequence[UUID] = ()
    # Ours, if we gave that answer.
    turn: Turn | None = None
    images: Sequence[Image] = ()
    # The client's tool calls and their results, between the message and the answer.
    steps: Sequence[Message] = ()

    @property
    def is_only_text(self) -> bool:
        return not (self.images or self.steps)

    @property
    def asks_back(self) -> bool:
        """The answer ends in a question other than our offer."""
        return self.answer.rstrip().endswith("?") and not (self.turn and self.turn.offer_id)

    def only_asks(self, question: str) -> bool:
        """The message is this very question, or the yes to an offer that came with it."""
        is_a_yes = self.turn is not None and read_consent(self.message) is True
        asked = self.turn.question if self.turn and is_a_yes else self.message
        return self.is_only_text and normalize(asked) == normalize(question)


@dataclass(frozen=True)
class History:
    pairs: Sequence[Pair] = ()
    # The turn that the new message follows, if we gave that answer.
    previous: Turn | None = None

    @property
    def questions(self) -> list[str]:
        return [pair.message for pair in self.pairs]

    @property
    def is_only_text(self) -> bool:
        return all(pair.is_only_text for pair in self.pairs)

    @property
    def source_ids(self) -> set[UUID]:
        return {source for pair in self.pairs for source in pair.source_ids}

    @property
    def last_cited(self) -> list[UUID]:
        """The user's own documents that the last answer cited."""
        return self._last.cited_documents() if self._last else []

    @property
    def last_cited_in_libraries(self) -> list[UUID]:
        return self._last.cited_documents(in_libraries=True) if self._last else []

    @property
    def library_sources(self) -> LibrarySources:
        shown = (pair.turn for pair in self.pairs if pair.turn and not pair.turn.is_stale)
        return {pk: chunk for turn in shown for pk, chunk in (turn.library_sources or {}).items()}

    @property
    def last_allowed_at(self) -> datetime | None:
        """When the last turn read or asked for documents. A plain cache hit does neither."""
        turn = self._last
        if not (turn and turn.cited_documents()):
            return None
        has_read = turn.metadata["vault_awareness"]["documents_searched"]
        is_allowed = has_read or turn.vault_scope or asks_for_own_documents(turn.question)
        return turn.created_at if is_allowed else None

    @property
    def subject(self) -> str:
        """The last question that was no follow-up."""
        turns = (pair.turn for pair in reversed(self.pairs) if pair.turn)
        return next((turn.question for turn in turns if not turn.is_follow_up), "")

    def messages(self) -> list[Message]:
        spoken = (
            (
                Message("user", pair.message, images=pair.images),
                *pair.steps,
                Message("assistant", pair.answer),
            )
            for pair in self.pairs
        )
        messages = (message for turn in spoken for message in turn)
        return [each for each in messages if each.content or is_step(each)]

    def digest(self) -> str:
        """Empty for no history."""
        return self._digests[-1]

    def holds_from(self, question: str) -> tuple[str, ...]:
        """The digests of the histories whose answer to this question holds now.

        A bound answer may lean on the subject of its time, so it outlasts only repeats of its
        question. One with no history holds until the user says something that could change it.
        """
        if not self.is_only_text:
            return ()
        start = len(self.pairs)
        while start and self.pairs[start - 1].only_asks(question):
            start -= 1
        is_harmless = not any(self._may_bear_on(question, at) for at in range(start))
        return (*([""] if start and is_harmless else []), *self._digests[start:])

    def without(self, question: str) -> "History":
        """For a second attempt, which is not to lean on the first. A rejected one stays."""

        def stays(pair: Pair) -> bool:
            return _is_rejected(pair.turn) or not pair.only_asks(question)

        return History(list(filter(stays, self.pairs)), self.previous)

    @property
    def _last(self) -> Turn | None:
        return self.pairs[-1].turn if self.pairs else None

    def _may_bear_on(self, question: str, position: int) -> bool:
        is_reply = position > 0 and self.pairs[position - 1].asks_back
        return may_bear_on(self.pairs[position].message, question, is_reply=is_reply)

    @cached_property
    def _digests(self) -> list[str]:
        """Of the first none, one, two… pairs."""
        digests = [""]
        for pair in self.pairs:
            digests.append(digest(digests[-1], turn_digest(pair.message, pair.answer))[:32])
        return digests


def turn_digest(message: str, answer: str) -> str:
    return digest(message.strip(), answer.strip())[:32]


def calls_digest(message: str, call_ids: Iterable[str]) -> str:
    """A turn that called tools is found by its calls, since it may have no text."""
    return digest("calls", message.strip(), sorted(call_ids))[:32]


def calling_turn(user_id: int, message: str, call_ids: Sequence[str]) -> Turn | None:
    if not call_ids:
        return None
    return _answered(user_id).filter(digest=calls_digest(message, call_ids)).first()


def recalled(user_id: int, turn_ids: Sequence[UUID]) -> list[Pair]:
    """Turns whose words reach a prompt apart from their questions, and still hold."""
    turns = list(_answered(user_id).filter(pk__in=turn_ids)) if turn_ids else []
    bring_up_to_date(user_id, turns)
    return [_as_given(Pair(it.message, it.answer), it) for it in turns if not it.is_stale]


def from_conversation(
    user_id: int, conversation_id: UUID, *, before: datetime | None = None, then: str = ""
) -> History:
    """`then` is the next message. If it tries a stopped answer again, it starts where that did."""
    held = _answered(user_id).filter(conversation_id=conversation_id)
    turns = list((held.filter(created_at__lt=before) if before else held)[:_MOST_TURNS])
    while turns and (turns[0].status, turns[0].message) == (Turn.Status.STOPPED, then):
        del turns[0]
    bring_up_to_date(user_id, turns)
    pairs = [_as_given(Pair(turn.message, turn.answer), turn) for turn in reversed(turns)]
    return History(_within_budget(pairs), turns[0] if turns else None)


def from_transcript(user_id: int, transcript: Sequence[Message]) -> History:
    """The client's text is the history; our turns add their sources and any open offer."""
    spoken = _paired(transcript)[-_MOST_TURNS:]
    digests = [turn_digest(pair.message, pair.answer) for pair in spoken]
    newest = _answered(user_id).filter(digest__in=digests).order_by("digest", "-created_at")
    turns = {turn.digest: turn for turn in newest.distinct("digest")}
    bring_up_to_date(user_id, turns.values())
    pairs = [_as_given(pair, turns.get(key)) for pair, key in zip(spoken, digests, strict=True)]
    return History(_steps_within_budget(_within_budget(pairs)), turns.get(digests[-1]))


def _answered(user_id: int) -> QuerySet[Turn]:
    sources = Turn.sources.through.objects.filter(turn=OuterRef("pk")).values("document_id")
    is_begun = Q(status=Turn.Status.STOPPED) & ~Q(answer="")
    return (
        Turn.objects.filter(Q(status=Turn.Status.ANSWERED) | is_begun, user_id=user_id)
        .defer("trace")
        .annotate(source_ids=ArraySubquery(sources))
        .order_by("-created_at")
    )


def _as_given(pair: Pair, turn: Turn | None) -> Pair:
    if turn and turn.is_stale:
        return replace(pair, answer=WITHHELD, turn=turn, steps=())
    answer = pair.answer
    if turn and turn.status == Turn.Status.STOPPED:
        answer = f"{answer}\n{_STOPPED}"
    if turn and _is_rejected(turn):
        why = f" They said: {turn.objection}" if turn.objection else ""
        answer = f"{_REJECTED.format(why)}\n{answer}"
    return replace(pair, answer=answer, source_ids=getattr(turn, "source_ids", ()), turn=turn)


def _is_rejected(turn: Turn | None) -> bool:
    return turn is not None and turn.verdict == Turn.Verdict.WRONG


def _paired(transcript: Sequence[Message]) -> list[Pair]:
    pairs: list[Pair] = []
    for message in transcript:
        if message.role == "user":
            pairs.append(Pair(message.content, "", images=message.images))
            continue
        pair = pairs.pop() if pairs and not pairs[-1].answer else Pair("", "")
        if is_step(message):
            pairs.append(replace(pair, steps=[*pair.steps, message]))
        else:
            pairs.append(replace(pair, answer=message.content))
    return pairs


def _within_budget(pairs: Sequence[Pair]) -> list[Pair]:
    """The newest pairs that fit. One long text is shortened so that it cannot crowd out all."""
    left, longest = settings.HISTORY_TOKENS, settings.HISTORY_TOKENS // 2
    kept: list[Pair] = []
    for pair in reversed(pairs):
        message, answer = (truncate_to_tokens(t, longest) for t in (pair.message, pair.answer))
        left -= estimate_tokens(message) + estimate_tokens(answer)
        if left < 0:
            break
        kept.insert(0, replace(pair, message=message, answer=answer))
    return kept


def _steps_within_budget(pairs: Sequence[Pair]) -> list[Pair]:
    """Earlier tool results have a budget of their own, and the newest get the most of it."""
    left, kept = settings.HISTORY_TOKENS, []
    for pair in reversed(pairs):
        share = left // max(len(pair.steps), 2)
        steps = [replace(it, content=truncate_to_tokens(it.content, share)) for it in pair.steps]
        left -= sum(estimate_tokens(step.content) for step in steps)
        kept.append(replace(pair, steps=steps))
    return kept[::-1]
