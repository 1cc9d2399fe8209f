"""A panel answers in parallel, and the assistant speaks for it."""

import re
import time
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from itertools import cycle

from django.conf import settings

from apps.chat.events import Progress, Steps
from apps.chat.writing.call import Task, Written, calls_tools, complete, write
from apps.core import prompts, sql
from apps.providers import registry
from apps.providers.run import Cancelled, Run
from apps.providers.types import ChatModel, ModelError, Reply, Stop

_BRIEFS = (
    "Be the analyst: give the best supported answer, with its evidence.",
    "Be the sceptic: test the question's assumptions, then give the answer that survives.",
    "Be the practitioner: give the answer that someone could act on, with its caveats.",
)
_HEADING = "Points of disagreement"
_SECTION = re.compile(rf"{_HEADING}.*", re.IGNORECASE | re.DOTALL)
_DISPUTE = re.compile(rf"{_HEADING}\W*(?!none\b|no\b|n/a\b|there (?:is|are) no)\w", re.I)


@dataclass
class _Seat:
    model: ChatModel
    brief: str
    # Its own, so that one slow seat can be stopped without the others.
    run: Run = field(default_factory=Run)

    def answer(self, task: Task) -> Reply:
        request = task.unseen_request
        tail = prompts.render("chat/seat", system=request.system_tail, brief=self.brief)
        request = replace(request, system_tail=tail, deadline_seconds=settings.COUNCIL_SEAT_SECONDS)
        return complete(self.model, request, self.run)


def deliberate(model: ChatModel, task: Task) -> Steps[Written]:
    panel = registry.council_models() or [model] * len(_BRIEFS)
    seats = [_Seat(member, brief) for member, brief in zip(panel, cycle(_BRIEFS))]
    yield Progress("deliberating", f"Weighing the question {len(seats)} ways…")
    replies = yield from _hear(seats, task)
    # What one seat wants to know, all will be told.
    if calling := next((reply for reply in replies if calls_tools(task.request, reply)), None):
        return Written.calling(calling)
    opinions = [reply.text.strip() for reply in replies]

    yield Progress("synthesising", "Writing one answer…")
    prompt = prompts.render("chat/synthesis", task=task.prompt, opinions=opinions, heading=_HEADING)
    synthesis = yield from write(model, task.with_prompt(prompt).without_tools())
    disagreements = "".join(_SECTION.findall(synthesis.text))
    return replace(
        synthesis,
        had_every_step=sum(reply.stop is Stop.COMPLETE for reply in replies) == len(seats),
        opinions=opinions,
        disagreements=disagreements,
        is_disputed=bool(_DISPUTE.match(disagreements)),
    )


def _hear(seats: Sequence[_Seat], task: Task) -> Steps[list[Reply]]:
    sql.release_connection()
    with ThreadPoolExecutor(len(seats), "council") as threads, ExitStack() as on_leaving:
        for seat in seats:
            on_leaving.enter_context(task.run.interrupting(seat.run.cancel))
            on_leaving.callback(seat.run.cancel)
        futures = [threads.submit(seat.answer, task) for seat in seats]
        yield from _wait_for_quorum(futures)
    for seat, future in zip(seats, futures, strict=True):
        task.run.charge(seat.model.id, seat.run.usage)
        task.run.note("seat", model=seat.model.id, answered=bool(_opinion(future)))
    task.run.raise_if_cancelled()
    if replies := [reply for future in futures if (reply := _opinion(future))]:
        return replies
    cause = next((str(error) for future in futures if (error := future.exception())), "")
    cause = cause or "Each refused or said nothing."
    raise ModelError(f"No seat of the council gave an answer. {cause}")


def _wait_for_quorum(futures: Sequence[Future[Reply]]) -> Steps[None]:
    """Wait for all, but once half have answered give the rest only a short grace."""
    pending, last_call = set(futures), None
    while pending:
        timeout = None if last_call is None else max(0, last_call - time.monotonic())
        done, pending = wait(pending, timeout, FIRST_COMPLETED)
        if not done:
            return
        heard = sum(bool(_opinion(future)) for future in futures if future not in pending)
        yield Progress("deliberating", f"{heard} of {len(futures)} views are in…")
        if last_call is None and heard * 2 >= len(futures):
            last_call = time.monotonic() + settings.COUNCIL_GRACE_SECONDS


def _opinion(future: Future[Reply]) -> Reply | None:
    """A view that ran out of room still counts."""
    try:
        reply = future.result()
    except (ModelError, Cancelled):
        return None
    has_content = reply.text.strip() or reply.stop is Stop.TOOL_USE
    return reply if has_content and reply.stop is not Stop.REFUSED else None
