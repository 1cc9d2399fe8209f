"""Earlier turns as a model may see them."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from django.conf import settings
from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import OuterRef, QuerySet

from apps.chat.models import Turn
from apps.chat.request import digest
from apps.core.text import estimate_tokens, truncate_to_tokens
from apps.providers.types import Message

_MOST_TURNS = 12
_WITHHELD = "(This answer is left out, because a document behind it has since changed.)"


@dataclass(frozen=True)
class Pair:
    message: str
    answer: str
    source_ids: Sequence[UUID] = ()


@dataclass(frozen=True)
class History:
    pairs: Sequence[Pair] = ()
    # The turn that the new message follows, if we gave that answer.
    previous: Turn | None = None

    @property
    def questions(self) -> list[str]:
        return [pair.message for pair in self.pairs]

    @property
    def source_ids(self) -> set[UUID]:
        return {source for pair in self.pairs for source in pair.source_ids}

    def messages(self) -> list[Message]:
        spoken = (
            (Message("user", pair.message), Message("assistant", pair.answer))
            for pair in self.pairs
        )
        return [message for both in spoken for message in both if message.content]


def turn_digest(message: str, answer: str) -> str:
    return digest(message.strip(), answer.strip())[:32]


def from_conversation(user_id: int, conversation_id: UUID) -> History:
    turns = list(_answered(user_id).filter(conversation_id=conversation_id)[:_MOST_TURNS])
    pairs = [_pair(turn.message, turn.answer, turn) for turn in reversed(turns)]
    return History(_within_budget(pairs), turns[0] if turns else None)


def from_transcript(user_id: int, transcript: Sequence[Message]) -> History:
    """The client's text is the history; our turns add their sources and any open offer."""
    spoken = _paired(transcript)[-_MOST_TURNS:]
    digests = [turn_digest(*both) for both in spoken]
    newest = _answered(user_id).filter(digest__in=digests).order_by("digest", "-created_at")
    turns = {turn.digest: turn for turn in newest.distinct("digest")}
    pairs = [_pair(*both, turns.get(key)) for both, key in zip(spoken, digests, strict=True)]
    return History(_within_budget(pairs), turns.get(digests[-1]))


def _answered(user_id: int) -> QuerySet[Turn]:
    sources = Turn.sources.through.objects.filter(turn=OuterRef("pk")).values("document_id")
    return (
        Turn.objects.filter(user_id=user_id, status=Turn.Status.ANSWERED)
        .defer("trace")
        .annotate(source_ids=ArraySubquery(sources))
        .order_by("-created_at")
    )


def _pair(message: str, answer: str, turn: Turn | None) -> Pair:
    if turn and turn.is_stale:
        return Pair(message, _WITHHELD)
    return Pair(message, answer, getattr(turn, "source_ids", ()))


def _paired(transcript: Sequence[Message]) -> list[tuple[str, str]]:
    pairs: list[tuple[str, str]] = []
    for message in transcript:
        if message.role == "user":
            pairs.append((message.content, ""))
        elif pairs and not pairs[-1][1]:
            pairs[-1] = (pairs[-1][0], message.content)
        else:
            pairs.append(("", message.content))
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
        kept.insert(0, Pair(message, answer, pair.source_ids))
    return kept
