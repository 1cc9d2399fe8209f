"""How long the console's pages take over a large lookup log. The log is synthetic."""

import time
from collections.abc import Callable
from datetime import timedelta

from django.utils import timezone

from benchmarks.harness import arguments, fresh_install, median_ms, print_table, verdict

TARGET_MS = 1000
USERS = 1000

# Ninety days of traffic in id order, with popular questions and a log-normal latency.
FILL_LOG = """
    INSERT INTO chat_lookuplog (
        created_at, user_id, answer_id, mode, tier, is_curated, question_hash, question, seconds,
        input_tokens, output_tokens, fast_input_tokens, fast_output_tokens, model_calls,
        tokens_saved, searched_vault, offered, accepted_offer
    )
    SELECT now() - interval '90 days' * (1 - n::float / %(rows)s),
        (%(users)s::bigint[])[1 + floor(random() * %(user_count)s)], gen_random_uuid(),
        (ARRAY['quick', 'thoughtful', 'contemplate', 'council'])[1 + floor(random() ^ 2 * 4)],
        CASE WHEN miss THEN 'computed' ELSE
            (ARRAY['exact', 'similar', 'canonical', 'draft'])[1 + floor(random() ^ 3 * 4)] END,
        false, encode(sha256(topic::text::bytea), 'hex'), 'What is part ' || topic || '?',
        CASE WHEN miss THEN 1.5 ELSE 0.008 END * exp(random_normal(0, 0.7)),
        miss::int * 900, miss::int * 250, miss::int * 200, miss::int * 20, miss::int,
        (NOT miss)::int * 1100, miss AND random() < 0.2, random() < 0.1, random() < 0.06
    FROM (
        SELECT n, random() < 0.4 AS miss, floor(random() ^ 6 * 100000)::int AS topic
        FROM generate_series(1, %(rows)s) n
    ) drawn
"""


def fill_log(rows: int) -> None:
    from apps.accounts.models import User
    from apps.core import sql

    users = User.objects.bulk_create(User(username=f"user{number}") for number in range(USERS))
    sql.execute("SELECT setseed(0.5)")
    sql.execute(FILL_LOG, {"rows": rows, "users": [user.pk for user in users], "user_count": USERS})
    sql.execute("ANALYZE")


def page_timer() -> Callable[[str], float]:
    from django.test import Client

    from apps.accounts.models import User

    client = Client(headers={"host": "localhost"})
    client.force_login(User.objects.create_superuser("admin"))

    def load(url: str) -> None:
        if (status := client.get(url).status_code) != 200:
            raise RuntimeError(f"{url} gave {status}")

    load("/admin/")
    return lambda url: median_ms(load, [url] * 5)


def measure(rows: int) -> None:
    from apps.console.dashboard.report import PERIODS
    from apps.console.dashboard.tallies import fold_log

    fill_log(rows)
    time_page = page_timer()
    timings = {"90 days, before the first rollup": time_page("/admin/?period=90d")}
    started = time.perf_counter()
    fold_log(now=timezone.now() - timedelta(minutes=1))
    rollup_seconds = time.perf_counter() - started
    timings |= {period.name: time_page(f"/admin/?period={key}") for key, period in PERIODS.items()}
    print_table(
        [f"Dashboard over {rows:,} lookups", "Median ms", f"Under {TARGET_MS} ms"],
        [(name, round(ms), verdict(ms < TARGET_MS)) for name, ms in timings.items()],
    )
    print(f"Rolling up the whole log from nothing took {rollup_seconds:.1f} s.")


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    options = parser.parse_args()
    with fresh_install():
        measure(options.rows)
