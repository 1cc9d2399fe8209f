"""Each turn is asked in its conversation and alone, in both orders, from an empty cache."""

import itertools
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from django.test import override_settings

from apps.accounts.models import User
from apps.accounts.services import ensure_user
from apps.answercache.models import AnswerCache
from apps.chat import asking
from apps.chat.events import final_answer
from apps.chat.request import AskRequest
from apps.providers.run import Run
from apps.providers.types import Message
from benchmarks.harness import print_table, read_jsonl, verdict
from tests.support.model_server import ModelServer

SETS = {"CAsT": "followups", "MTRAG": "followups-mtrag", "CANARD": "followups-canard"}
LEAKED_LIMIT, STANDALONE_TARGET = 0.01, 0.55

Row = dict[str, Any]


def report(data: Path, limit: int) -> None:
    numbers = itertools.count()
    with (
        ModelServer(lambda _: f"Answer {next(numbers)}.") as server,
        override_settings(**server.settings() | {"FAST_MODEL": "none"}),
    ):
        user = ensure_user(username="talker")
        rows = [
            _measure(user, name, read_jsonl(data / f"{file}.jsonl"), limit)
            for name, file in SETS.items()
        ]
    header = [
        *("Set", "Dependent", f"Later served in another chat (at most {LEAKED_LIMIT:.0%})"),
        *("Given the answer that it got alone", "Standalone", f"Hit ({STANDALONE_TARGET:.0%})"),
    ]
    print_table(header, rows)


def _measure(user: User, name: str, rows: list[Row], limit: int) -> list[object]:
    later = [row for row in rows if row["history"]][:limit]
    dependent = [row for row in later if not row["standalone"]]
    standalone = [row for row in later if row["standalone"]]
    leaked = fmean(_is_reused(user, row["question"], row["history"], []) for row in dependent)
    misread, hit = (
        fmean(_is_reused(user, row["question"], [], row["history"]) for row in group)
        for group in (dependent, standalone)
    )
    return [
        *(name, len(dependent), f"{leaked:.1%}, {verdict(leaked <= LEAKED_LIMIT)}"),
        *(f"{misread:.1%}", len(standalone), f"{hit:.1%}, {verdict(hit >= STANDALONE_TARGET)}"),
    ]


def _is_reused(user: User, question: str, first: Sequence[str], then: Sequence[str]) -> bool:
    AnswerCache.objects.filter(user=user).delete()
    given = _answer(user, question, first)
    is_stored = AnswerCache.objects.filter(user=user).exists()
    return is_stored and _answer(user, question, then) == given


def _answer(user: User, question: str, history: Sequence[str]) -> str:
    spoken = ((Message("user", turn), Message("assistant", "An answer.")) for turn in history)
    request = AskRequest(user, question, transcript=list(itertools.chain(*spoken)))
    return final_answer(asking.ask(request, Run()))["answer"]
