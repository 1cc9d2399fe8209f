import time
from concurrent.futures import ThreadPoolExecutor

from tests.resilience.client import Client
from tests.resilience.processes import children, frozen
from tests.support.live import eventually

QUESTION, REWORDED = "How can I book the squash court?", "How do I book the squash court?"
# More than the connections of all the web processes together.
REQUESTS = 40
HELD_UP = "SELECT pid FROM pg_locks WHERE NOT granted"


def test_after_an_edit_each_process_loads_once_and_other_requests_go_on(live, client, records):
    def served():
        found = client.post("cache/lookup", json={"question": REWORDED}).raise_for_status()
        return found.json()["hit"]["answer"]

    def publish(answer):
        entries = [{"question": QUESTION, "answer": answer}]
        staff.post("admin/seed-cache", json={"entries": entries}).raise_for_status()

    with (
        Client(live.url, live.create_key("admin")) as staff,
        ThreadPoolExecutor(REQUESTS) as pool,
        # Its refit would be held up too, and be counted as a load.
        frozen(live.pid("worker-default")),
    ):
        publish("At the desk.")
        assert served() == "At the desk."
        publish("In the app.")
        with records.locked("answercache_faqfit"):
            lookups = [pool.submit(served) for _ in range(REQUESTS)]
            eventually(lambda: records.column(HELD_UP))
            time.sleep(3)  # For the rest to arrive.
            assert len(records.column(HELD_UP)) <= len(children(live.pid("web")))
            assert client.get("documents").status_code == 200
            assert not any(lookup.done() for lookup in lookups)
        assert {lookup.result() for lookup in lookups} == {"In the app."}
