"""In Quick, the answer is begun while a slow judge still reads. The first to settle is given."""

import math
import time
from collections.abc import Callable
from contextlib import closing
from typing import Protocol

from apps.answercache.lookup.admission import Lookup
from apps.answercache.lookup.late_verdicts import LateVerdict
from apps.answercache.types import Hit
from apps.chat.answer import Answer
from apps.chat.events import Event, Steps
from apps.core.errors import AppError
from apps.providers.run import Cancelled, Run


class Writer(Protocol):
    def __call__(self, run: Run, *, if_cut_short: Callable[[Answer], None]) -> Steps[Answer]: ...


def race(
    lookup: Lookup, write: Writer, if_cut_short: Callable[[Answer], None]
) -> Steps[Answer | Hit]:
    """The written answer, or the hit that the judge approved before a word of it was shown."""
    if lookup.undecided is None:
        return (yield from write(lookup.run, if_cut_short=if_cut_short))
    verdict, hit = lookup.undecided
    held: list[Event] = []
    is_shown = False

    def keep_if_shown(unfinished: Answer) -> None:
        if is_shown:
            if_cut_short(unfinished)

    with lookup.run.branch() as run, closing(write(run, if_cut_short=keep_if_shown)) as writing:
        try:
            with verdict.cancelling(run):
                answer = _hold_back(writing, verdict, held)
        except (Cancelled, AppError):
            if not verdict.is_approved:
                raise
        if verdict.is_approved:
            lookup.run.raise_if_cancelled()
            lookup.run.note("lookup", tier=hit.tier, hit=True, entry_id=_id_of(hit))
            return hit
        is_shown = True
        yield from held
        return answer or (yield from writing)


def _hold_back(writing: Steps[Answer], verdict: LateVerdict, held: list[Event]) -> Answer | None:
    """The answer, if it ends first. Its first word waits no longer than the lookup might have."""
    release_at = math.inf
    while verdict.is_approved is None and time.monotonic() < release_at:
        try:
            held.append(next(writing))
        except StopIteration as end:
            answer: Answer = end.value
            return answer
        release_at = min(release_at, time.monotonic() + verdict.seconds_to_spare)
    return None


def _id_of(hit: Hit) -> str:
    return str(hit.article_id or hit.entry_id)
