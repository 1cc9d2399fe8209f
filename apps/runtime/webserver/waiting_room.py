"""Shares out the threads that wait for slow clients, so that some are always left for others."""

import threading
from collections import Counter
from collections.abc import Hashable


class WaitingRoom:
    """A party gets another place only while it holds fewer than are free.

    So one party takes at most half of the places, the next half of the rest, and so on.
    """

    def __init__(self, places: int) -> None:
        self._places = places
        self._held: Counter[Hashable] = Counter()
        self._lock = threading.Lock()

    def enter(self, party: Hashable) -> bool:
        with self._lock:
            if self._held[party] >= self._places - self._held.total():
                return False
            self._held[party] += 1
            return True

    def leave(self, party: Hashable) -> None:
        with self._lock:
            self._held -= Counter([party])
