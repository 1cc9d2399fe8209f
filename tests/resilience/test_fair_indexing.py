"""A large import holds up nobody's edit, fits in little memory, and outlives its worker."""

import os
import signal

from tests.resilience.client import RECOVERY_SECONDS, Client, new_user
from tests.resilience.processes import children, memory_capped
from tests.support.live import eventually

_OF_DOCUMENT = "SELECT id FROM vault_chunk WHERE document_id = %s ORDER BY position"


def upload_table(client, rows):
    lines = (f"ORD-{n:07},walnut planks for shelf {n % 977},{n % 89}.50\n" for n in range(rows))
    file = ("orders.csv", "order,item,amount\n" + "".join(lines))
    return client.post("documents", files={"file": file}).raise_for_status().json()["id"]


def wait_for_a_slice(client, document_id):
    def progress():
        document = client.get(f"documents/{document_id}").json()
        assert document["status"] in ("pending", "processing"), document["error"]
        return (document["progress"] or {}).get("done")

    eventually(progress, RECOVERY_SECONDS)


def found(client, query):
    results = client.post("search", json={"query": query, "limit": 5}).json()["results"]
    return [result["excerpt"] for result in results]


def edit_and_find(client, path):
    client.put(path, json={"text": "The gate code is 4471."}).raise_for_status()
    client.wait_for(path, "ready")
    assert found(client, "gate code")[0] == "The gate code is 4471."


def test_edits_pass_a_long_table_whose_deletion_leaves_nothing(live, service_key, client, records):
    with Client(live.url, service_key, new_user()) as other:
        notes = {each: each.add("Gate", "The gate code is 1234.") for each in (other, client)}
        client.wait_for(notes[client], "ready")
        # Read whole, these 8 MB took more than the worker and its child are allowed here.
        with memory_capped(children(live.pid("worker-indexing")), spare_mb=150):
            table = upload_table(client, 180_000)
            edit_and_find(other, notes[other])
            wait_for_a_slice(client, table)
            for each, path in notes.items():
                edit_and_find(each, path)
    assert client.get(f"documents/{table}").json()["status"] == "processing"
    assert found(client, "walnut ORD-0000001") == ["The gate code is 4471."]
    client.delete(f"documents/{table}").raise_for_status()
    assert records.column(_OF_DOCUMENT, table) == []
    assert records.column("SELECT id FROM vault_edition WHERE document_id = %s", table) == []


def test_edits_pass_a_flood_of_small_files(live, service_key, client, records):
    with Client(live.url, service_key, new_user()) as other:
        notes = {each: each.add("Gate", "The gate code is 1234.") for each in (other, client)}
        client.wait_for(notes[client], "ready")
        clauses = [f"Clause {n} binds both parties for a year and a day." for n in range(300)]
        flood = [client.add(f"Deed {n}", f"{n}. " + "\n\n".join(clauses)) for n in range(80)]
        for each, path in notes.items():
            edit_and_find(each, path)
    assert client.get(flood[-1]).json()["status"] == "pending"
    for path in reversed(flood):
        client.delete(path).raise_for_status()
    records.check_documents()


def test_a_killed_worker_goes_on_from_its_last_slice(live, client, records):
    table = upload_table(client, 1500)
    wait_for_a_slice(client, table)
    for job in children(live.pid("worker-indexing")):
        os.kill(job, signal.SIGKILL)
    saved = records.column(_OF_DOCUMENT, table)
    # Spares the test the lease's 30 s.
    lapse = "UPDATE vault_revision SET lease_until = now() WHERE document_id = %s AND claim NOTNULL"
    records.column(f"{lapse} RETURNING id", table)
    client.wait_for(f"documents/{table}", "ready")
    whole = records.column(_OF_DOCUMENT, table)
    assert whole[: len(saved)] == saved != whole
    assert "ORD-0001499" in found(client, "ORD-0001499")[0]
    records.check_documents()
