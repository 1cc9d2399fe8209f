"""The systems that the matching benchmark compares, each put to the same questions."""

import io
import json
import math
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from django.core.management import call_command
from django.utils import timezone

from apps.accounts.services import ensure_user
from apps.answercache import storing
from apps.answercache.lookup.admission import Lookup
from apps.answercache.lookup.tiers import EXACT, SIMILAR
from apps.answercache.matching import pairs
from apps.answercache.matching.verdicts import Verdict
from apps.answercache.types import Key, Options
from apps.core.modes import Mode
from apps.core.vectors import Matrix
from apps.core.versions import read_versions
from apps.providers import registry
from apps.providers.query import Query
from apps.providers.run import Run
from benchmarks import harness, peers

# GPTCache keeps every cache that it has made until its process ends.
_TRIALS_A_PROCESS = 250
_PEER_SCRIPT = Path(__file__).with_name("peer.py")


@dataclass(frozen=True)
class Result:
    answer: str | None
    is_for_the_judge: bool
    seconds: float


@dataclass(frozen=True)
class Trial:
    """A cache that holds `cached`, and is then asked each of `asked`."""

    cached: Matrix
    asked: Matrix


class Product:
    """A context is a fingerprint: entries stored in one are out of sight in every other."""

    def __init__(self) -> None:
        self.user_id = ensure_user(username="asker").pk

    def store(self, question: str, context: str) -> None:
        storing.store(key=self._key(question, context), answer="An answer.", now=timezone.now())

    def ask(self, question: str, context: str) -> Result:
        lookup = Lookup(self._key(question, context), Options(), Run(), timezone.now())
        started = time.perf_counter()
        hit = lookup.find([EXACT, SIMILAR])
        seconds = time.perf_counter() - started
        return Result(hit.answer if hit else None, bool(lookup.unsure), seconds)

    def load_faq(self, path: Path | None) -> float:
        """Returns the seconds that it took. No path means the built-in FAQ."""
        started, quiet = time.perf_counter(), io.StringIO()
        files = [str(path)] if path else []
        call_command("seed_global_cache", *files, "--replace", stdout=quiet, stderr=quiet)
        harness.forget_traffic()
        return time.perf_counter() - started

    def _key(self, question: str, context: str) -> Key:
        return Key(self.user_id, Query(question), Mode.QUICK, context, read_versions(self.user_id))


def servable_score(cached: str, asked: str) -> float:
    """Rises with the strictness that would still serve this pair. 0 if none would."""
    match = pairs.compare(Query(cached), Query(asked))
    if match.limit is None:
        return float(match.verdict is Verdict.SAME)
    return 1 / (1 + math.exp(-match.limit))


def embed(texts: Sequence[str]) -> Matrix:
    return registry.embedder().embed(texts)


def by_cosine(trial: Trial, threshold: float) -> list[int | None]:
    """For each question asked, the number of the cached one that is served."""
    cosines = trial.asked @ trial.cached.T
    return [int(row.argmax()) if row.max() >= threshold else None for row in cosines]


def by_gptcache(trials: Sequence[Trial]) -> list[list[int | None]]:
    """With its default evaluation and threshold, given the product's vectors."""
    starts = range(0, len(trials), _TRIALS_A_PROCESS)
    return [rows for at in starts for rows in _run_peer(trials[at : at + _TRIALS_A_PROCESS])]


def _run_peer(trials: Sequence[Trial]) -> list[list[int | None]]:
    with tempfile.TemporaryDirectory(prefix="depthaware-peer-") as folder:
        job = Path(folder, "job.npz")
        np.savez(job, *(part for trial in trials for part in (trial.cached, trial.asked)))
        command = [str(part) for part in (peers.GPTCACHE.python(), "-I", _PEER_SCRIPT, job)]
        return list(json.loads(subprocess.check_output(command, env=peers.OFFLINE, cwd=folder)))
