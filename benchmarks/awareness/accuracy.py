"""Puts the held-out questions to the escalation rules, in Thoughtful."""

from collections.abc import Callable
from statistics import mean, median
from uuid import UUID

from django.utils import timezone

from apps.core.modes import Mode
from apps.core.versions import read_versions
from apps.escalation.decisions import decide
from apps.providers.query import Query
from benchmarks.awareness.vaults import HELD_OUT, Case, Trial
from benchmarks.harness import print_table, verdict

_SHARES = ("Right document offered", "Named first", "General offered")
_HEADER = ("Vault", "Questions", *_SHARES, "Documents in an offer, median")


def report(trials: list[Trial]) -> None:
    with_vectors = [_measure(trial, lambda query: query) for trial in trials]
    _print(trials, with_vectors)
    print("With the embedder down, by terms alone:\n")
    _print(trials, [_measure(trial, without_vector) for trial in trials])
    found, _, false_offers, _ = with_vectors[0]
    print(f"XQuAD, 90% or more / 5% or less: {verdict(found >= 0.9 and false_offers <= 0.05)}")


def without_vector(query: Query) -> Query:
    blind = Query(query.text)
    blind.vector = None
    return blind


def _measure(trial: Trial, ask: Callable[[Query], Query]) -> tuple[float, ...]:
    offers = [(_offered(case, ask), case.right_documents) for case in trial.answerable[HELD_OUT]]
    return (
        mean(not right.isdisjoint(offered) for offered, right in offers),
        mean(not right.isdisjoint(offered[:1]) for offered, right in offers),
        mean(bool(_offered(case, ask)) for case in trial.general[HELD_OUT]),
        median(len(offered) for offered, _ in offers if offered),
    )


def _offered(case: Case, ask: Callable[[Query], Query]) -> list[UUID]:
    return offered(case.user_id, ask(case.query))


def offered(user_id: int, query: Query) -> list[UUID]:
    decision = decide(
        user_id=user_id,
        query=query,
        mode=Mode.THOUGHTFUL,
        versions=read_versions(user_id),
        document_ids=None,
        now=timezone.now(),
    )
    return [document.id for document in decision.documents] if decision.should_escalate else []


def _print(trials: list[Trial], results: list[tuple[float, ...]]) -> None:
    rows = [
        (
            trial.name,
            f"{len(trial.answerable[HELD_OUT])} + {len(trial.general[HELD_OUT])}",
            *(f"{share:.1%}" for share in shares),
            f"{size:g}",
        )
        for trial, (*shares, size) in zip(trials, results, strict=True)
    ]
    print_table(_HEADER, rows)
