import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from django.db import connection, transaction

from apps.core import sql
from apps.core.memo import Memo
from tests.support.live import eventually

pytestmark = pytest.mark.usefixtures("db")


class Store:
    """Its first load reads the value, and then stalls until it is released."""

    def __init__(self):
        self.value, self.loads, self.error = "old", [], None
        self.released = threading.Event()
        self.memo = Memo(self._load, room=lambda: 10)

    def _load(self, key, earlier):
        value = self.value
        self.loads.append((key, earlier))
        if len(self.loads) == 1:
            assert self.released.wait(30)
        if self.error:
            raise self.error
        return value


@pytest.fixture
def store():
    return Store()


@contextmanager
def stalled(store):
    """Gives a function that starts requests, and returns once each waits behind the first."""
    holders = []

    def request(stamp):
        sql.rows("SELECT 1")
        holders.append(connection.cursor().db)
        try:
            return store.memo.get("alice", stamp)
        finally:
            connection.close()

    def arrive(*stamps):
        expected = len(holders) + len(stamps)
        started = [pool.submit(request, stamp) for stamp in stamps]
        eventually(lambda: len(holders) == expected, 20)
        eventually(lambda: all(each.connection is None for each in holders[1:]), 20)
        return started

    with ThreadPoolExecutor(20) as pool:
        pool.submit(request, 1)
        try:
            eventually(lambda: store.loads)
            yield arrive
        finally:
            store.released.set()


def test_more_threads_than_connections_wait_for_one_load(store):
    with stalled(store) as arrive:
        waiting = arrive(*[1] * 16)

    assert {each.result() for each in waiting} == {"old"}
    assert len(store.loads) == 1


def test_those_who_saw_later_changes_share_the_next_load(store):
    with stalled(store) as arrive:
        store.value = "new"
        waiting = arrive(2, 3, 4, 3)

    assert {each.result() for each in waiting} == {"new"}
    assert store.loads == [("alice", None), ("alice", "old")]


def test_a_slow_load_holds_up_no_other_key(store):
    with stalled(store):
        assert {store.memo.get(key, 1) for key in range(100)} == {"old"}


def test_a_failure_reaches_those_who_waited_and_is_not_kept(store):
    with stalled(store) as arrive:
        waiting, store.error = arrive(1, 2), OSError()

    assert [each.exception() for each in waiting] == [store.error] * 2
    assert len(store.loads) == 1
    store.error = None
    assert store.memo.get("alice", 1) == "old"


def test_what_a_transaction_read_is_not_served_under_the_stamp_before_it(store):
    store.released.set()
    store.memo.get("alice", 1)
    with transaction.atomic():
        store.value = "uncommitted"
        assert store.memo.get("alice", 2) == "uncommitted"
    store.value = "old"

    assert store.memo.get("alice", 1) == "old"


def test_the_least_recently_used_goes_first():
    memo = Memo(lambda key, _: [key] * 2, room=lambda: 4, size_of=len)
    first, second = memo.get("a"), memo.get("b")
    memo.get("a")
    memo.get("c")

    assert memo.get("a") is first
    assert memo.get("b") is not second
