import os
import signal
import time
from contextlib import contextmanager

import pytest
import redis

from config.home import Home
from tests.resilience.client import health, wait_until_healthy
from tests.resilience.processes import frozen
from tests.resilience.traffic import FAQ
from tests.support.live import eventually

# Longer than every socket's and the pool's timeout, so that each of them runs out.
OUTAGE_SECONDS = 12


@pytest.fixture(autouse=True)
def no_process_of_ours_dies(live):
    before = live.output
    yield
    assert live.output == before


@contextmanager
def stopped(live, name, stop_signal):
    """With its keeper frozen, a server stays down until the block ends."""
    with frozen(live.pid("keeper")):
        os.kill(live.pid(name), stop_signal)
        yield


@contextmanager
def redis_lost_with_its_data(live):
    with stopped(live, "redis", signal.SIGKILL):
        (live.home / "redis" / "dump.rdb").unlink(missing_ok=True)
        yield


@contextmanager
def redis_frozen_then_flushed(live):
    with frozen(live.pid("redis")):
        yield
    with redis.Redis(unix_socket_path=str(Home(live.home).redis_socket())) as server:
        for _ in range(10):
            server.flushall()
            time.sleep(0.2)


@pytest.mark.parametrize("outage", [redis_lost_with_its_data, redis_frozen_then_flushed])
def test_no_request_fails_without_redis(live, client, load, records, outage):
    with load() as traffic:
        with outage(live):
            eventually(lambda: not health(live.url)["components"]["redis"]["ok"])
            time.sleep(OUTAGE_SECONDS)
            traffic.wait_for_more(faq=5, own=5, PUT=3)
            assert client.answer("Why do owls hoot?")["metadata"]["tier"] == "computed"
            assert health(live.url)["status"] == "degraded"
        wait_until_healthy(live.url)
        records.wait_for_a_sweep()
    records.check_documents()


def test_everything_recovers_from_a_stop_and_a_crash_of_postgresql(live, client, load, records):
    with load(may_fail_with={"unavailable"}) as traffic:
        with stopped(live, "postgres", signal.SIGINT):
            eventually(lambda: health(live.url)["status"] == "down")
            refusal = client.ask(FAQ)
            assert (refusal.status_code, refusal.headers["Retry-After"]) == (503, "2")
            time.sleep(OUTAGE_SECONDS)
        wait_until_healthy(live.url)
        traffic.wait_for_fresh_answers()
        # No checkpoint and no goodbye, as after a power cut.
        with stopped(live, "postgres", signal.SIGQUIT):
            eventually(lambda: health(live.url)["status"] == "down")
        wait_until_healthy(live.url)
        records.wait_for_a_sweep()
    records.check_documents()
