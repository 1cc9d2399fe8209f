import json
import re
import sys
from dataclasses import replace
from typing import Any
from uuid import UUID

from django.conf import settings
from django.core.management.base import CommandParser
from django.core.serializers.json import DjangoJSONEncoder
from django.utils import timezone

from apps.accounts.models import User
from apps.accounts.services import ensure_user
from apps.chat import asking
from apps.chat.events import Delta, Finished, Progress, final_answer
from apps.chat.models import KnowledgeSource
from apps.chat.request import AskRequest
from apps.chat.writing import notices
from apps.chat.writing.call import answering_model
from apps.core import sql
from apps.core.commands import AppCommand
from apps.core.modes import Mode
from apps.core.text import clean_question
from apps.escalation import offers
from apps.language.citations import place_of_citation
from apps.language.turns.yes_or_no import read_consent
from apps.providers.run import Run

# A document or a model must not be able to steer the terminal.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Command(AppCommand):
    help = "Ask a question. The answer streams, and consent is asked for at the prompt."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("question")
        parser.add_argument("--user", required=True, help="created if needed")
        parser.add_argument("--mode", choices=Mode.values, default=Mode.THOUGHTFUL.value)
        parser.add_argument("--json", action="store_true", help="print the API's answer; no prompt")

    def handle(self, *args: Any, **options: Any) -> None:
        question = clean_question(options["question"], limit=settings.MAX_QUESTION_CHARS)
        user = ensure_user(username=options["user"])
        request = AskRequest(user, question, mode=Mode(options["mode"]))
        if options["json"]:
            answer = final_answer(asking.ask(request, Run()))
            self.stdout.write(json.dumps(answer, cls=DjangoJSONEncoder, indent=2))
            return
        answer = self._show(request)
        if answer["metadata"]["unanswered"] and answering_model(request.mode) is None:
            self._aside(notices.HOW_TO_ADD_A_MODEL)
        if answer["suggestions"]:
            self._suggest(request, answer)
        if answer["offer"]:
            self._put_offer(user, answer["offer"])

    def _show(self, request: AskRequest) -> dict[str, Any]:
        answer = {}
        for event in asking.ask(request, Run()):
            if isinstance(event, Progress):
                self._aside(event.message)
            elif isinstance(event, Delta):
                self._print(event.text)
            elif isinstance(event, Finished):
                answer = event.answer
        self._show_origin(answer)
        return answer

    def _suggest(self, request: AskRequest, answer: dict[str, Any]) -> None:
        """It waits for a choice only at a terminal, so that no script hangs."""
        by_number = {str(number): each for number, each in enumerate(answer["suggestions"], 1)}
        self._print("\nDid you mean one of these?\n")
        for number, each in by_number.items():
            self._print(f"{number}. {each['question']}\n")
        if answer["offer"] or not sys.stdin.isatty():
            return
        self._print("Its number, or Enter for none: ")
        sql.release_connection()
        if chosen := by_number.get(sys.stdin.readline().strip()):
            where = UUID(answer["conversation_id"])
            self._show(replace(request, suggestion_id=UUID(chosen["id"]), conversation_id=where))

    def _show_origin(self, answer: dict[str, Any]) -> None:
        self._print("\n\n" if answer["citations"] else "\n")
        for cited in answer["citations"]:
            self._print(f"[{cited['number']}] {place_of_citation(cited)}\n")
        facts = answer["metadata"]
        source = "global cache" if facts["curated"] else facts["knowledge_source"]
        if facts.get("libraries") and source == KnowledgeSource.REASONING:
            source = "library"
        calls = facts["usage"]["model_calls"]
        self._aside(
            f"({source}, {facts['tier']}, {facts['latency_ms']:.0f} ms, model calls: {calls})"
        )

    def _put_offer(self, user: User, offer: dict[str, Any]) -> None:
        self._print(f"\n{offer['prompt']} [y/n] ")
        sql.release_connection()
        consent = read_consent(sys.stdin.readline())
        self._print("\n")
        offer_id = UUID(offer["id"])
        if consent:
            self._show(asking.acceptance_of(user, offer_id))
        elif consent is not None:
            offers.decline(offer=offers.get_offer(user.pk, offer_id), now=timezone.now())

    def _print(self, text: str) -> None:
        self.stdout.write(_CONTROL.sub("", text), ending="")
        self.stdout.flush()

    def _aside(self, text: str) -> None:
        self.stderr.write(text, style_func=str)
