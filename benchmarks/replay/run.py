"""Plays a stream through the HTTP API and the queued tasks, and notes what came back."""

import random
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.db import transaction
from django.test import override_settings
from rest_framework.test import APIClient

from apps.accounts.keys import create_key
from apps.accounts.services import close_account, ensure_user
from apps.answercache.models import Audit, JudgedMatch, SimilarHitTally, StrictnessChange
from apps.core import prompts, sql, versions
from apps.core.modes import Mode
from apps.providers import registry
from apps.providers.run import Run
from apps.providers.types import ChatRequest, Message
from benchmarks.harness import forget_traffic
from benchmarks.replay.model import ScriptedModel, holds
from benchmarks.replay.stream import Edit, Kind, Question, Stream
from tests.support.model_server import ModelServer
from tests.support.worker import Worker

BASELINE_PASSAGES = 5

_AT_ONCE = 32
# Longer than this one process works on a topic, or it would be timing its own queue.
_SECONDS_BETWEEN_TOPICS = 0.25
_BASELINE_TASK = "Answer from these passages if they are relevant, citing each claim as [n]."


@dataclass(frozen=True)
class Result:
    question: Question
    # No answer was written for it, even after consent.
    is_hit: bool
    is_wrong: bool
    is_stale: bool
    has_gold: bool
    searched: bool
    was_offered: bool = False
    seconds: float = 0

    @property
    def is_repeat(self) -> bool:
        return self.question.kind in (Kind.REPEATED, Kind.REWORDED)


class Client:
    """One user, with a vault of their own."""

    def __init__(self, name: str, vault: dict[str, str], turns: int) -> None:
        self._turns, self._questions_asked = turns, 0
        self.conversation_id: str | None = None
        # What the baseline resends, as any chat does.
        self.messages: list[Message] = []
        self.user = ensure_user(username=name)
        self._api = APIClient(HTTP_AUTHORIZATION=f"Bearer {create_key(user=self.user)}")
        self._old_sentences: list[str] = []
        self._documents = {
            title: self.call("documents", title=title, text=text)["id"]
            for title, text in vault.items()
        }

    @property
    def keeps_talking(self) -> bool:
        return self._questions_asked % self._turns != 0

    def begin_turn(self) -> None:
        if self._questions_asked % self._turns == 0:
            self.conversation_id, self.messages = None, []
        self._questions_asked += 1

    def call(self, path: str, method: str = "post", **body: Any) -> dict[str, Any]:
        response = getattr(self._api, method)(f"/api/v1/{path}", body, format="json")
        # A server does this after each request, and the test client does not.
        sql.release_connection()
        if response.status_code >= 400:
            raise RuntimeError(f"{path}: {response.status_code} {response.content!r}")
        return response.json()

    def edit(self, edit: Edit) -> None:
        path = f"documents/{self._documents[edit.title]}"
        self.call(path, "put", title=edit.title, text=edit.text)
        self._old_sentences.append(edit.old_sentence)

    def is_stale(self, *texts: str) -> bool:
        return any(holds(text, old) for text in texts for old in self._old_sentences)


Asker = Callable[[Client, Question], Result]


def ask(client: Client, question: Question, mode: Mode = Mode.THOUGHTFUL) -> Result:
    """The user accepts an offer if the question is about their documents, and else ignores it."""
    started = time.perf_counter()
    client.begin_turn()
    where = client.conversation_id
    answers = [client.call("ask", question=question.text, mode=mode, conversation_id=where)]
    client.conversation_id = answers[0]["conversation_id"] if client.keeps_talking else None
    if (offer := answers[0]["offer"]) and question.fact:
        answers.append(client.call(f"offers/{offer['id']}/accept"))
    text, facts = answers[-1]["answer"], [answer["metadata"] for answer in answers]
    excerpts = [cited["excerpt"] for answer in answers for cited in answer["citations"]]
    return Result(
        question,
        is_hit=all(each["cache_hit"] for each in facts),
        is_wrong=facts[-1]["cache_hit"] and not text.startswith(question.label),
        is_stale=client.is_stale(*(answer["answer"] for answer in answers), *excerpts),
        has_gold=holds(text, question.gold),
        searched=any(each["vault_awareness"]["documents_searched"] for each in facts),
        was_offered=offer is not None,
        seconds=time.perf_counter() - started,
    )


def ask_baseline(client: Client, question: Question) -> Result:
    """The same search, system prompt and model, with one call for every question."""
    client.begin_turn()
    found = client.call("search", query=question.text, limit=BASELINE_PASSAGES)["results"]
    shown = [
        {"number": number, "title": passage["title"], "text": passage["excerpt"]}
        for number, passage in enumerate(found, 1)
    ]
    passages = prompts.render("retrieval/passages", passages=shown)
    request = ChatRequest(
        prompts.render("chat/system", name=settings.ASSISTANT_NAME),
        [*client.messages, Message("user", f"{passages}\n{_BASELINE_TASK}\n\n{question.text}")],
    )
    text = registry.main_model().complete(request, Run()).text
    client.messages += [Message("user", question.text), Message("assistant", text)]
    has_gold, is_stale = holds(text, question.gold), client.is_stale(passages)
    return Result(
        question, is_hit=False, is_wrong=False, is_stale=is_stale, has_gold=has_gold, searched=True
    )


def play(
    stream: Stream, model: ScriptedModel, asker: Asker, *, has_judge: bool, turns: int
) -> list[Result]:
    results, worker = [], Worker()
    with _clients(stream.vaults, model, has_judge=has_judge, turns=turns) as clients:
        for step in stream.steps:
            if isinstance(step, Edit):
                clients[step.user].edit(step)
            else:
                model.expect(step)
                results.append(asker(clients[step.user], step))
            worker.drain()
    return results


def play_quick(stream: Stream, model: ScriptedModel, *, has_judge: bool) -> list[Result]:
    """Topics run side by side, to wait out a slow model; each keeps its own order."""
    topics = defaultdict(list)
    for step in stream.steps:
        if isinstance(step, Question) and not step.fact:
            model.expect(step)
            topics[step.user, step.topic].append(step)

    no_vaults = [{} for _ in stream.vaults]
    with (
        _clients(no_vaults, model, has_judge=has_judge) as clients,
        ThreadPoolExecutor(_AT_ONCE) as pool,
    ):
        jobs = []
        for (user, _), questions in topics.items():
            jobs.append(pool.submit(_ask_in_quick, clients[user], questions))
            # The first topic runs alone, as the process is still loading what it needs.
            wait(jobs[:1])
            time.sleep(_SECONDS_BETWEEN_TOPICS)
        return [result for job in jobs for result in job.result()]


def _ask_in_quick(client: Client, questions: list[Question]) -> list[Result]:
    return [ask(client, question, Mode.QUICK) for question in questions]


@contextmanager
def _clients(
    vaults: list[dict[str, str]], model: ScriptedModel, *, has_judge: bool, turns: int = 1
) -> Iterator[list[Client]]:
    # The product draws its audits from the shared generator.
    random.seed(0)
    roles = {} if has_judge else {"FAST_MODEL": "none"}
    with ModelServer(model) as server, override_settings(**server.settings() | roles):
        clients = [Client(f"user-{number}", vault, turns) for number, vault in enumerate(vaults)]
        Worker().drain()
        yield clients
        for client in clients:
            close_account(user=client.user)
        Worker().drain()
    _forget_what_was_learned()


def _forget_what_was_learned() -> None:
    """Verdicts on the FAQ and the strictness outlast their users, and would help the next play."""
    forget_traffic()
    for evidence in (Audit, JudgedMatch, SimilarHitTally, StrictnessChange):
        evidence.objects.all().delete()
    with transaction.atomic():
        versions.bump_shared("faq")
