"""Several users who edit, upload and ask all the time, and note every reply that is wrong.

All ask the same question of a lease of their own. Its deposit spells out whose it is and which
edit wrote it, so any reply shows by itself whether it is foreign or stale.
"""

import itertools
import re
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import httpx2

from tests.chat.support import GENERAL
from tests.resilience.client import RECOVERY_SECONDS, Client, new_user
from tests.support.live import eventually

DEPOSIT = "According to my documents, how much is the security deposit for the flat on Mill Lane?"
FAQ = "What is OSQR?"
BROKEN_CONNECTION = "broken connection"

USERS = 3
_ASK_PAUSE_SECONDS = 0.4
_WRITE_PAUSE_SECONDS = 2.5


def lease(owner, edit):
    return f"The security deposit for the flat on Mill Lane is {owner}{edit:04} euros."


def deposits_in(text):
    """(owner, edit) of each figure."""
    return {(int(owner), int(edit)) for owner, edit in re.findall(r"(\d)(\d{4}) euros", text)}


class Tenant:
    def __init__(self, number, writer, reader, traffic):
        self.number, self.writer, self.reader, self._traffic = number, writer, reader, traffic
        self.lease = writer.add("Lease", lease(number, 0))
        self.notes = {}
        self.edit_accepted = 0
        self.edit_served = -1
        self._edits = itertools.count(1)

    def write(self):
        edit = next(self._edits)
        if self._insist("PUT", self.lease, {"text": lease(self.number, edit)}):
            self.edit_accepted = edit
        text = f"Bed {edit} of garden {self.number} is planted with leeks."
        if reply := self._insist("POST", "documents", {"title": f"Bed {edit}", "text": text}):
            self.notes[f"documents/{reply.json()['id']}"] = text

    def read(self):
        for stream in (False, True):
            self.ask_for_the_deposit(stream=stream)

    def ask_again(self):
        for kind, question in (("faq", FAQ), ("own", GENERAL)):
            reply = self._traffic.send(self.reader, "POST", "ask", {"question": question})
            if reply and reply.json()["metadata"]["cache_hit"]:
                self._traffic.count(kind)

    def ask_for_the_deposit(self, *, stream=False):
        oldest_allowed = self.edit_accepted
        body = {"question": DEPOSIT, "stream": stream}
        reply = self._traffic.send(self.reader, "POST", "ask", body)
        for owner, edit in deposits_in(reply.text) if reply else ():
            if owner != self.number:
                self._traffic.wrongs.append(f"User {self.number} got the figure of user {owner}")
            elif edit < oldest_allowed:
                self._traffic.wrongs.append(f"Edit {edit} was served after edit {oldest_allowed}")
            self.edit_served = edit

    def _insist(self, method, path, body):
        """Send again after a failure, as a careful client does."""
        while not (reply := self._traffic.send(self.writer, method, path, body)):
            if self._traffic.is_over.wait(_ASK_PAUSE_SECONDS):
                return None
        return reply


class Traffic:
    def __init__(self):
        self.tenants = []
        self.wrongs = []
        self.failures = Counter()
        self.is_over = threading.Event()
        self._counts = Counter()
        self._lock = threading.Lock()

    def send(self, client, method, path, body):
        """The reply, or None after noting how it failed."""
        try:
            reply = client.request(method, path, json=body)
        except httpx2.TimeoutException:
            failure = "no reply"
        except httpx2.TransportError:
            failure = BROKEN_CONNECTION
        else:
            if reply.is_success and "event: error" not in reply.text:
                self.count(method)
                return reply
            code = re.search(r'"code": ?"(\w+)"', reply.text)
            failure = code[1] if code else f"HTTP {reply.status_code}"
        with self._lock:
            self.failures[failure] += 1
        return None

    def count(self, kind):
        with self._lock:
            self._counts[kind] += 1

    def wait_for_more(self, **wanted):
        """Until there have been so many more `faq` hits, `own` hits or successes of a method."""
        goals = {kind: self._counts[kind] + more for kind, more in wanted.items()}
        eventually(lambda: all(self._counts[kind] >= goal for kind, goal in goals.items()))

    def wait_for_fresh_answers(self):
        """Until each user has been told of an edit that is made from now on."""
        goals = {tenant: tenant.edit_accepted + 1 for tenant in self.tenants}
        eventually(
            lambda: all(tenant.edit_served >= goal for tenant, goal in goals.items()),
            RECOVERY_SECONDS,
        )

    def repeat(self, action, pause):
        while not self.is_over.is_set():
            action()
            self.is_over.wait(pause)


@contextmanager
def running_traffic(urls, service_key, *, may_fail_with=()):
    """Each user writes through one server and reads through the next. Checks all at the end."""
    traffic = Traffic()
    with ExitStack() as clients:
        for number in range(1, USERS + 1):
            user = new_user()
            writer, reader = (
                clients.enter_context(Client(urls[place % len(urls)], service_key, user))
                for place in (number, number + 1)
            )
            traffic.tenants.append(Tenant(number, writer, reader, traffic))
        with _in_the_background(traffic):
            traffic.wait_for_fresh_answers()
            yield traffic
            traffic.wait_for_fresh_answers()
        for tenant in traffic.tenants:
            _check_nothing_was_lost(tenant)
    assert traffic.wrongs == []
    assert set(traffic.failures) <= set(may_fail_with), traffic.failures


@contextmanager
def _in_the_background(traffic):
    with ThreadPoolExecutor(3 * USERS) as pool:
        loops = [
            pool.submit(traffic.repeat, action, pause)
            for tenant in traffic.tenants
            for action, pause in (
                (tenant.read, _ASK_PAUSE_SECONDS),
                (tenant.ask_again, _ASK_PAUSE_SECONDS),
                (tenant.write, _WRITE_PAUSE_SECONDS),
            )
        ]
        try:
            yield
        finally:
            traffic.is_over.set()
            for loop in loops:
                loop.result()


def _check_nothing_was_lost(tenant):
    for path, text in tenant.notes.items():
        assert tenant.reader.wait_for(path, "ready", "failed")["error"] is None
        assert tenant.reader.get(f"{path}/text").json() == {"text": text}
        assert tenant.reader.get(f"{path}/download").text == text
    tenant.reader.wait_for(tenant.lease, "ready")
    tenant.ask_for_the_deposit()
    assert tenant.edit_served >= tenant.edit_accepted
