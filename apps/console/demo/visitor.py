"""A sample user, who does everything through the services that the API calls."""

from datetime import timedelta
from pathlib import Path
from typing import Any
from uuid import UUID

from django.utils import timezone

from apps.accounts.models import User
from apps.chat import asking
from apps.chat.conversations import feedback, selectors
from apps.chat.events import final_answer
from apps.chat.models import Turn
from apps.chat.request import AskRequest
from apps.console.demo.backdating import backdate
from apps.core.errors import Invalid
from apps.core.modes import Mode
from apps.escalation import offers
from apps.providers.run import Run
from apps.vault.importing import Change, Importer

_DOCUMENTS = Path(__file__).with_name("documents")


class Visitor:
    def __init__(self, user: User, folder: Path) -> None:
        self._user = user
        self._folder = folder
        self._last: dict[str, Any] = {}

    def upload(self, *titles: str) -> None:
        for title in titles:
            self._save(title, (_DOCUMENTS / f"{title}.txt").read_text(encoding="utf-8"))

    def edit(self, title: str, *, old: str, new: str) -> None:
        self._save(title, self._path(title).read_text(encoding="utf-8").replace(old, new))

    def ask(self, question: str, mode: Mode = Mode.THOUGHTFUL, *, days_ago: int = 0) -> None:
        """Starts a conversation."""
        self._send(AskRequest(self._user, question, mode))
        if days_ago:
            backdate(turn=self._last_turn(), by=timedelta(days=days_ago))

    def go_on(self, question: str, mode: Mode = Mode.THOUGHTFUL) -> None:
        self._send(AskRequest(self._user, question, mode, UUID(self._last["conversation_id"])))

    def accept(self) -> None:
        """Whether there is an offer to answer depends on the embedder and its settings."""
        if offer := self._last["offer"]:
            self._send(asking.acceptance_of(self._user, UUID(offer["id"])))

    def decline(self) -> None:
        if offer := self._last["offer"]:
            made = offers.get_offer(self._user.pk, UUID(offer["id"]))
            offers.decline(offer=made, now=timezone.now())

    def approve(self) -> None:
        self._rate(Turn.Verdict.ACCEPTED, "")

    def report(self, comment: str) -> None:
        self._rate(Turn.Verdict.WRONG, comment)

    def _send(self, request: AskRequest) -> None:
        self._last = final_answer(asking.ask(request, Run()))

    def _rate(self, verdict: Turn.Verdict, comment: str) -> None:
        turn = self._last_turn()
        feedback.give_verdict(turn=turn, verdict=verdict, comment=comment, now=turn.created_at)

    def _last_turn(self) -> Turn:
        return selectors.get_turn(self._user.pk, UUID(self._last["id"]))

    def _save(self, title: str, text: str) -> None:
        """The importer indexes in this process, so no worker needs to be running."""
        path = self._path(title)
        path.write_text(text, encoding="utf-8")
        for outcome in Importer(self._user.pk).run([path]):
            if outcome.change is Change.FAILED:
                raise Invalid(f"The sample {title!r} was not indexed. {' '.join(outcome.notes)}")

    def _path(self, title: str) -> Path:
        return self._folder / f"{title}.txt"
