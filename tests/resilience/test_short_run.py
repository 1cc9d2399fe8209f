"""The fault test that CI runs: several faults at once, and no wait for a timeout."""

import os
import signal

import redis

from config.home import Home
from tests.resilience.client import wait_until_healthy
from tests.resilience.traffic import BROKEN_CONNECTION
from tests.support.live import eventually

KILLED = ("web", "worker-indexing", "worker-default")


def test_nothing_is_lost_stale_or_foreign_after_kills_and_a_flush(live, load, records):
    restarts = live.output.count("was restarted") + len(KILLED)
    with load(may_fail_with={BROKEN_CONNECTION}) as traffic:
        for name in KILLED:
            os.killpg(live.pid(name), signal.SIGKILL)
        with redis.Redis(unix_socket_path=str(Home(live.home).redis_socket())) as server:
            server.flushall()
        eventually(lambda: live.output.count("was restarted") == restarts)
        wait_until_healthy(live.url)
        traffic.wait_for_more(faq=3, own=3)
    records.check_documents()
