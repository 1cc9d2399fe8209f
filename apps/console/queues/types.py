import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.db.models import QuerySet

from apps.answercache.faq.writing import Stamp
from apps.answercache.models import CitedPassage
from apps.console import roles


@dataclass(frozen=True)
class Action:
    label: str
    run: Callable[[Any, Stamp], object]
    # What to report, or what makes that from the result of `run`.
    done: str | Callable[[Any], str]
    note: str = ""


@dataclass(frozen=True)
class Item:
    title: str
    facts: Sequence[str] = ()
    # Pairs of a caption and a user's or a curator's words.
    quotes: Sequence[tuple[str, str]] = ()
    answer: str = ""
    link: tuple[str, str] | None = None
    hidden_actions: Sequence[str] = ()
    passages: Sequence[CitedPassage] = ()
    # A user's draft has these instead.
    citations: Sequence[Mapping[str, Any]] = ()

    @property
    def digest(self) -> str:
        """Of the text that an action would decide on."""
        return hashlib.sha256(repr((self.title, self.answer, self.quotes)).encode()).hexdigest()


@dataclass(frozen=True, eq=False)
class Queue:
    slug: str
    title: str
    icon: str
    explanation: str
    rows: Callable[[datetime], QuerySet[Any] | Sequence[Any]]
    describe: Callable[[Any], Item]
    actions: Mapping[str, Action] = field(default_factory=dict)
    key: Callable[[Any], str] = field(default=lambda row: str(row.pk))
    permission: str = roles.CHANGE_FAQ
    # Lines to show above the items.
    news: Callable[[datetime], Sequence[str]] = field(default=lambda now: ())

    def count(self, now: datetime) -> int:
        rows = self.rows(now)
        return len(rows) if isinstance(rows, Sequence) else rows.count()
