"""Which parts of the installation work. Only PostgreSQL is needed to answer at all."""

from dataclasses import dataclass

from django.conf import settings
from django.db import Error

from apps.core import disk, redis, sql
from apps.providers.health import embedder_problem, model_problem, verifier_problem
from apps.runtime import workers

_WITHOUT_WORKER = {
    "default": "No worker is running, so upkeep such as refitting the FAQ matcher waits.",
    "indexing": "No worker is running, so new documents wait to be indexed.",
    "summaries": "No worker is running, so documents keep summaries quoted from their text.",
}


@dataclass(frozen=True)
class Health:
    # For each component, what is wrong with it, or None.
    problems: dict[str, str | None]

    @property
    def can_answer(self) -> bool:
        return self.problems["database"] is None

    @property
    def status(self) -> str:
        if not self.can_answer:
            return "down"
        # An installation may well run without the verifier: it only serves fewer rewordings.
        needed = (problem for name, problem in self.problems.items() if name != "verifier")
        return "degraded" if any(needed) else "ok"


def check_health() -> Health:
    return Health(
        {
            "database": _database_problem(),
            "redis": _redis_problem(),
            "disk": _disk_problem(),
            **{f"worker_{queue}": _worker_problem(queue) for queue in workers.QUEUES},
            "embedder": embedder_problem(),
            "verifier": verifier_problem(),
            "model": model_problem(),
        }
    )


def _database_problem() -> str | None:
    try:
        sql.rows("SELECT 1")
    except Error:
        return "PostgreSQL does not answer, so no question can be answered."
    return None


def _redis_problem() -> str | None:
    if redis.is_up():
        return None
    fault = "Redis's certificate is refused" if redis.was_distrusted() else "Redis does not answer"
    return f"{fault}. Questions are answered, but queued work and rate limits pause."


def _disk_problem() -> str | None:
    keeps_data = "postgres" in settings.EMBEDDED_SERVERS or not settings.S3_BUCKET
    if keeps_data and disk.is_full(settings.HOME):
        return "The home's disk is full, so writes are refused until space is freed."
    return None


def _worker_problem(queue: str) -> str | None:
    return None if workers.has_worker(queue) else _WITHOUT_WORKER[queue]
