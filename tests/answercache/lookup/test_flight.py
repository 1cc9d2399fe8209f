import multiprocessing
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.test import override_settings

from apps.answercache.lookup import single_flight as flight
from apps.answercache.lookup.single_flight import single_flight
from apps.core import redis
from apps.providers.run import Cancelled, Run
from tests.answercache.factories import EXPORT, key_for


@pytest.fixture
def key(user):
    return key_for(user, EXPORT)


@pytest.fixture
def pool():
    with ThreadPoolExecutor(20) as executor:
        yield executor


def fly(key, run=None, work=lambda: None):
    with single_flight(key, run or Run()) as has_waited:
        work()
        return has_waited


def waiter(pool, key, work=lambda: None):
    """Returns once the request is waiting for the lease."""
    run, is_waiting = Run(), threading.Event()
    run.note = lambda step: is_waiting.set()
    future = pool.submit(fly, key, run, work)
    assert is_waiting.wait(10)
    return future, run


def test_waiters_go_on_together_once_the_leader_has_finished(key, pool):
    together = threading.Barrier(19, timeout=10)

    with single_flight(key, Run()) as has_waited:
        futures = [waiter(pool, key, together.wait)[0] for _ in range(19)]
        assert (has_waited, together.n_waiting) == (False, 0)

    assert [future.result() for future in futures] == [True] * 19


def test_waiters_go_on_together_however_late_their_polls_arrive(key, pool, monkeypatch):
    monkeypatch.setattr(Run, "seconds", 0.0)
    fly(key)
    together = threading.Barrier(2, timeout=10)

    with single_flight(key, Run()):
        futures = [waiter(pool, key, together.wait)[0] for _ in range(2)]
        with pytest.raises(TimeoutError):
            futures[0].result(timeout=0.1)

    assert [future.result() for future in futures] == [True, True]


def test_other_keys_do_not_wait(key, user, other_user):
    with single_flight(key, Run()):
        assert not fly(key_for(other_user, EXPORT))
        assert not fly(key_for(user, EXPORT, fingerprint="french"))


def test_a_request_looks_again_if_a_leader_finished_since_it_began(key):
    began_earlier = Run()
    threading.Event().wait(0.01)
    fly(key)

    assert fly(key, began_earlier)
    assert not fly(key)


def test_one_waiter_takes_over_from_a_leader_that_fails(key, pool):
    working, finish = threading.Semaphore(0), threading.Event()

    def work():
        working.release()
        finish.wait(10)

    leader = single_flight(key, Run())
    leader.__enter__()
    futures = [waiter(pool, key, work)[0] for _ in range(3)]
    leader.__exit__(RuntimeError, RuntimeError(), None)

    assert working.acquire(timeout=10)
    assert not working.acquire(timeout=0.1)
    finish.set()
    assert all(future.result() for future in futures)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_lease_lasts_while_its_process_lives_and_no_longer(key, pool, monkeypatch):
    monkeypatch.setattr(flight, "LEASE_MS", 1000)
    forking = multiprocessing.get_context("fork")
    is_leading = forking.Event()
    work = lambda: (is_leading.set(), threading.Event().wait(30))  # noqa: E731
    leader = forking.Process(target=fly, args=(key, None, work), daemon=True)
    leader.start()
    assert is_leading.wait(10)

    future, _ = waiter(pool, key)
    with pytest.raises(TimeoutError):
        future.result(timeout=1.4)
    leader.kill()

    assert future.result(timeout=10)


def test_a_cancelled_request_stops_waiting(key, pool):
    with single_flight(key, Run()):
        future, run = waiter(pool, key)
        run.cancel()

        with pytest.raises(Cancelled):
            future.result(timeout=10)


def test_everybody_goes_on_while_redis_is_down(key, tmp_path, monkeypatch):
    monkeypatch.setattr(redis, "_paused_until", 0.0)

    with override_settings(REDIS_URL=f"unix://{tmp_path}/stopped.sock"), single_flight(key, Run()):
        assert not fly(key)
