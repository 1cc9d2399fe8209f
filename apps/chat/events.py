"""What the pipeline yields. JSON, SSE, the gateway and the command line all render these."""

from collections.abc import Generator, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar
from uuid import UUID

T = TypeVar("T")


@dataclass(frozen=True)
class Started:
    id: UUID
    conversation_id: UUID | None


@dataclass(frozen=True)
class Progress:
    stage: str
    message: str


@dataclass(frozen=True)
class Delta:
    """The deltas of one answer add up to exactly its text."""

    text: str


@dataclass(frozen=True)
class Finished:
    answer: dict[str, Any]


Event = Started | Progress | Delta | Finished
Steps = Generator[Event, None, T]


def final_answer(events: Iterable[Event]) -> dict[str, Any]:
    (answer,) = (event.answer for event in events if isinstance(event, Finished))
    return answer
