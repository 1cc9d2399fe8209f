"""What a process keeps in memory under a version stamp, loaded once for all who wait for it."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from typing import Generic, TypeVar
from weakref import WeakValueDictionary

from django.db import connection

from apps.core import sql

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")

# Orders arrivals and loads.
_moments = count(1)


@contextmanager
def turn_at(lock: threading.Lock) -> Iterator[None]:
    """Holds the lock. A thread that must wait for it first returns its connection to the pool."""
    if not lock.acquire(blocking=False):
        if not connection.in_atomic_block:
            sql.release_connection()
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


@dataclass(frozen=True)
class _Loaded(Generic[Value]):
    value: Value
    size: int
    stamps: set[Hashable]
    # Zero if it was read inside a transaction, whose writes may never be committed.
    began: int


@dataclass
class _Slot(Generic[Value]):
    """One key's. It lives while its value is kept, or a thread is waiting for one."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    loaded: _Loaded[Value] | None = None
    failure: tuple[int, Exception] | None = None


class Memo(Generic[Key, Value]):
    """One value for each key. `load` is given the value that it replaces, to reuse parts of it.

    Past `room`, the least recently used go first. The newest stays, whatever its size.
    """

    def __init__(
        self,
        load: Callable[[Key, Value | None], Value],
        *,
        room: Callable[[], int] = lambda: 1,
        size_of: Callable[[Value], int] = lambda value: 1,
    ) -> None:
        self._load, self._room, self._size_of = load, room, size_of
        self._lock = threading.Lock()
        self._slots: WeakValueDictionary[Key, _Slot[Value]] = WeakValueDictionary()
        self._kept: OrderedDict[Key, tuple[_Loaded[Value], _Slot[Value]]] = OrderedDict()
        self._size = 0

    def get(self, key: Key, stamp: Hashable = None) -> Value:
        """A value that is at least as new as `stamp`, which the caller has already read."""
        with self._lock:
            if (kept := self._kept.get(key)) and stamp in kept[0].stamps:
                self._kept.move_to_end(key)
                return kept[0].value
            slot, arrived = self._slots.setdefault(key, _Slot()), next(_moments)
        with turn_at(slot.lock):
            return (_loaded_meanwhile(slot, stamp, arrived) or self._fill(slot, key, stamp)).value

    def _fill(self, slot: _Slot[Value], key: Key, stamp: Hashable) -> _Loaded[Value]:
        began = 0 if connection.in_atomic_block else next(_moments)
        try:
            value = self._load(key, slot.loaded.value if slot.loaded else None)
        except Exception as error:
            slot.failure = next(_moments), error
            raise
        slot.loaded, slot.failure = _Loaded(value, self._size_of(value), {stamp}, began), None
        self._keep(key, slot.loaded, slot)
        return slot.loaded

    def _keep(self, key: Key, loaded: _Loaded[Value], slot: _Slot[Value]) -> None:
        room = self._room()
        with self._lock:
            replaced = self._kept.pop(key, None)
            self._kept[key] = loaded, slot
            self._size += loaded.size - (replaced[0].size if replaced else 0)
            while self._size > room and len(self._kept) > 1:
                _, (dropped, _) = self._kept.popitem(last=False)
                self._size -= dropped.size


def _loaded_meanwhile(slot: _Slot[Value], stamp: Hashable, arrived: int) -> _Loaded[Value] | None:
    """Stamps have no order, but a load that began after a thread arrived is new enough for it."""
    loaded = slot.loaded
    if loaded and loaded.began > arrived and not connection.in_atomic_block:
        loaded.stamps.add(stamp)
    if loaded and stamp in loaded.stamps:
        return loaded
    # In an outage, each waiting thread would otherwise sit out a timeout of its own, in turn.
    if slot.failure and slot.failure[0] > arrived:
        raise slot.failure[1]
    return None
