"""Times the cache's lookups for one full user, alone and then among many others."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks import harness

ENTRIES = 500
ROUNDS = 200

# Every other user holds the same questions, the worst case for an index on the question.
_COPY_ENTRIES = """
    CREATE TEMP TABLE copies AS
    SELECT gen_random_uuid() AS copy_id, e.id AS original_id, u.id AS owner_id
    FROM answercache_answercache e, accounts_user u WHERE e.user_id = %(user)s AND u.id <> %(user)s
    ORDER BY e.id, u.id;
    INSERT INTO answercache_answercache (id, user_id, {entry_columns})
    SELECT copy_id, owner_id, {entry_columns}
    FROM copies JOIN answercache_answercache ON id = original_id;
    INSERT INTO answercache_phrasing (entry_id, user_id, {phrasing_columns})
    SELECT copy_id, owner_id, {phrasing_columns}
    FROM copies JOIN answercache_phrasing ON entry_id = original_id;
    DROP TABLE copies
"""


def main() -> None:
    parser = harness.arguments(__doc__)
    parser.add_argument("--users", type=int, default=2000, help=f"each with {ENTRIES} entries")
    arguments = parser.parse_args()
    with harness.fresh_install():
        cache = Cache(arguments.data)
        alone = cache.timings()
        cache.add_users(arguments.users - 1)
        crowded = cache.timings()
        total = arguments.users * ENTRIES
        header = ["Median, in process", f"{ENTRIES} entries", f"{total:,} entries", "Ratio"]
        rows = [
            [name, f"{ms:.2f} ms", f"{crowded[name]:.2f} ms", f"{crowded[name] / ms:.2f}"]
            for name, ms in alone.items()
        ]
        harness.print_table(header, rows)
        print(f"Overriding 6,000 phrasings among {total:,} entries: {cache.override():.2f} s")


class Cache:
    """Django is set up by now, so the product's modules are imported where they are used."""

    def __init__(self, data: Path) -> None:
        from apps.accounts.services import ensure_user

        pairs = [row for row in harness.read_jsonl(data / "pairs" / "quora.jsonl") if row["same"]]
        self.user_id = ensure_user(username="asker").pk
        self.pairs = [row for row in pairs[: ENTRIES * 2] if self.store(row["cached"])][-ENTRIES:]
        self.unasked = [row["cached"] for row in pairs[ENTRIES * 2 :]]
        self.round = 0

    def key(self, question: str) -> Any:
        from apps.answercache.types import Key
        from apps.core.modes import Mode
        from apps.core.versions import Versions
        from apps.providers.query import Query

        return Key(self.user_id, Query(question), Mode.QUICK, "benchmark", Versions())

    def store(self, question: str) -> bool:
        from django.utils import timezone

        from apps.answercache.storing import store

        return bool(store(key=self.key(question), answer="word " * 60, now=timezone.now()).entry_id)

    def timings(self) -> dict[str, float]:
        """Each round asks new wordings, so that no embedding is remembered from the last."""
        from apps.answercache import lookup
        from apps.core import sql

        sql.execute("ANALYZE")
        part = slice(self.round * ROUNDS, (self.round + 1) * ROUNDS)
        self.round += 1
        exact, similar = self.finder(lookup.find_exact), self.finder(lookup.find_similar)
        return {
            "Exact hit": harness.median_ms(exact, [row["cached"] for row in self.pairs[part]]),
            "Exact miss": harness.median_ms(exact, self.unasked[part]),
            "Similar, a paraphrase": harness.median_ms(
                similar, [r["asked"] for r in self.pairs[part]]
            ),
            "Similar, a new question": harness.median_ms(similar, self.unasked[part]),
        }

    def finder(self, find: Callable[..., object]) -> Callable[[str], object]:
        from django.utils import timezone

        from apps.answercache.types import Options
        from apps.providers.run import Run

        return lambda text: find(
            key=self.key(text), options=Options(), run=Run(), now=timezone.now()
        )

    def add_users(self, count: int) -> None:
        from apps.accounts.models import User
        from apps.answercache.models import AnswerCache, Phrasing
        from apps.core import sql

        def columns(model: Any) -> str:
            names = [field.column for field in model._meta.concrete_fields]
            return ", ".join(name for name in names if name not in ("id", "user_id", "entry_id"))

        User.objects.bulk_create(User(username=f"user{number}") for number in range(count))
        both = {"entry_columns": columns(AnswerCache), "phrasing_columns": columns(Phrasing)}
        # The rows are sound by construction, so two million foreign key checks are skipped.
        skip_checks = "SET LOCAL session_replication_role = replica;"
        sql.execute(skip_checks + _COPY_ENTRIES.format(**both), {"user": self.user_id})

    def override(self) -> float:
        from django.utils import timezone

        from apps.answercache.invalidation import override_answers

        questions = [f"How do I use feature {number} of the product?" for number in range(6000)]
        started = time.perf_counter()
        override_answers(questions=questions, source="benchmark", now=timezone.now())
        return time.perf_counter() - started


if __name__ == "__main__":
    main()
