"""A lookup is all that Layer 1's cache does for a question: versions, exact, similar, count."""

import io
import json
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import cycle
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.utils import timezone

from apps.accounts.services import ensure_user
from apps.answercache import storing
from apps.answercache.invalidation.overrides import override_answers
from apps.answercache.lookup.admission import Lookup
from apps.answercache.lookup.tiers import EXACT, SIMILAR
from apps.answercache.quality import hits
from apps.answercache.types import Key, Options
from apps.core.modes import Mode
from apps.core.versions import read_versions
from apps.providers.embedding.local import LocalEmbedder
from apps.providers.query import Query
from apps.providers.run import Run
from benchmarks import harness, peers
from benchmarks.cache_speed import crowd

ENTRIES = 500
FEW_USERS = 20
ANSWER = "word " * 60

# Every timer asks each of its questions once, so the product remembers no embedding of them.
_TURNS = {"rounds": ENTRIES // 20, "each": 20}
_PEER_SCRIPT = Path(__file__).with_name("peer.py")


@dataclass(frozen=True)
class Questions:
    user_id: int
    cached: list[str]
    paraphrases: list[str]
    unasked: list[str]

    @property
    def similar(self) -> dict[str, list[str]]:
        return {"A paraphrase": self.paraphrases, "A new question": self.unasked}


def fill_one_cache(data: Path) -> Questions:
    call_command("seed_global_cache", stdout=io.StringIO(), stderr=io.StringIO())
    user_id = ensure_user(username="asker").pk
    rows = harness.read_jsonl(data / "pairs" / "quora.jsonl")
    pairs = iter({row["cached"]: row["asked"] for row in rows if row["same"]}.items())
    stored: dict[str, str] = {}
    while len(stored) < ENTRIES:
        cached, asked = next(pairs)
        if storing.store(key=_key(user_id, cached), answer=ANSWER, now=timezone.now()).entry_id:
            stored[cached] = asked
    unasked = [cached for cached, _ in pairs][:ENTRIES]
    return Questions(user_id, list(stored), list(stored.values()), unasked)


def report_beside_peer(questions: Questions) -> None:
    rows = []
    with _peer_lookups(questions.cached) as peer:
        for kind, asked in questions.similar.items():
            lookups = {"ours": partial(_time_lookup, questions.user_id), "theirs": peer}
            timers = {name: _timer(timed, asked) for name, timed in lookups.items()}
            ours, theirs = harness.median_ms_in_turns(timers, **_TURNS).values()
            ratio = harness.at_least(theirs / ours, 1.5)
            rows.append([kind, f"{ours:.1f} ms", f"{theirs:.1f} ms", *ratio])
    title = f"Median lookup, {ENTRIES} entries"
    harness.print_table([title, "depthaware", "GPTCache", "Times faster", "Target: 1.5"], rows)


def report_among_users(questions: Questions, users: int) -> None:
    among_few = crowd.copy_cache(questions.user_id, users=FEW_USERS - 1)
    crowd.keep_snapshot()
    among_many = crowd.copy_cache(questions.user_id, users=users - FEW_USERS)
    rows = []
    for kind, asked in {"The same question": questions.cached, **questions.similar}.items():
        later_half_first = asked[ENTRIES // 2 :] + asked[: ENTRIES // 2]
        timers = {
            "few": _timer(partial(_time_in, among_few, snapshot=True), asked),
            "many": _timer(partial(_time_in, among_many, snapshot=False), later_half_first),
        }
        few, many = harness.median_ms_in_turns(timers, **_TURNS).values()
        rows.append([kind, f"{few:.1f} ms", f"{many:.1f} ms", *harness.at_most(many / few, 1.5)])
    sizes = [f"{count * ENTRIES:,} entries" for count in (FEW_USERS, users)]
    harness.print_table(["Median lookup", *sizes, "Ratio", "Target: 1.5"], rows)
    print(f"Overriding 6,000 phrasings among {sizes[1]}: {_time_override():.2f} s")


def _key(user_id: int, question: str) -> Key:
    return Key(user_id, Query(question), Mode.QUICK, "benchmark", read_versions(user_id))


def _timer(timed: Callable[[str], float], questions: Sequence[str]) -> Callable[[], float]:
    endless = cycle(questions)
    return lambda: timed(next(endless))


def _time_lookup(user_id: int, question: str) -> float:
    started = time.perf_counter()
    key, now = _key(user_id, question), timezone.now()
    terms = {"key": key, "options": Options(), "run": Run(), "now": now}
    if hit := Lookup(**terms).find([EXACT, SIMILAR]):
        hits.record_hit(hit=hit, key=key, now=now)
    return time.perf_counter() - started


def _time_in(user_id: int, question: str, *, snapshot: bool) -> float:
    crowd.read_snapshot(snapshot)
    return _time_lookup(user_id, question)


def _time_override() -> float:
    questions = [f"How do I use feature {number} of the product?" for number in range(6000)]
    started = time.perf_counter()
    override_answers(questions=questions, source="benchmark", now=timezone.now())
    return time.perf_counter() - started


@contextmanager
def _peer_lookups(cached: Sequence[str]) -> Iterator[Callable[[str], float]]:
    """GPTCache's time is the embedder's in this process plus its own, without the pipe's."""
    embedder = LocalEmbedder(settings.EMBEDDER.partition(":")[2])
    command = [peers.GPTCACHE.python(), "-I", _PEER_SCRIPT]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}

    def timed(question: str, answer: str | None = None) -> float:
        started = time.perf_counter()
        vector = embedder.embed([question])[0]
        embedding_seconds = time.perf_counter() - started
        print(json.dumps([question, vector.tolist(), answer]), file=peer.stdin)
        return embedding_seconds + float(peer.stdout.readline())

    with (
        tempfile.TemporaryDirectory(prefix="depthaware-peer-") as folder,
        subprocess.Popen(command, env=peers.OFFLINE, cwd=folder, **pipes) as peer,
    ):
        for question in cached:
            timed(question, ANSWER)
        yield timed
