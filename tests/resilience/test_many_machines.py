"""Two web servers, four workers and beat that share only PostgreSQL, Redis and an S3 bucket."""

import time
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from tests.resilience.client import RECOVERY_SECONDS, Client
from tests.resilience.cluster import running_cluster
from tests.resilience.copies import QUESTION, HeldAnswers, has_waited
from tests.resilience.crashes import crash_in_mid_upload
from tests.resilience.processes import frozen
from tests.resilience.traffic import DEPOSIT, FAQ, deposits_in, lease, running_traffic
from tests.support.live import eventually


@pytest.fixture(scope="module")
def cluster(environment):
    # One process for each server, so that every request meets what the last one left in memory.
    with running_cluster(environment | {"DEPTHAWARE_WEB_PROCESSES": "1"}) as made:
        yield made


@pytest.fixture(scope="module")
def service_key(cluster):
    return cluster.create_key("app", "--service")


@pytest.fixture
def log_files(cluster):
    return [file for machine in cluster.machines for file in machine.folder.glob("*.log")]


@pytest.fixture
def both(cluster, service_key, user):
    """One user at each web server."""
    first, second = cluster.urls
    with Client(first, service_key, user) as one, Client(second, service_key, user) as other:
        yield one, other


def deposits_known_to(client):
    found = client.post("search", json={"query": DEPOSIT}).raise_for_status()
    return deposits_in(client.ask(DEPOSIT).raise_for_status().text + found.text)


def served(client, question):
    hit = client.post("cache/lookup", json={"question": question}).json()["hit"]
    return hit and hit["answer"]


def test_an_edit_or_a_deletion_through_one_server_holds_at_once_through_the_other(both):
    one, other = both
    path = one.add("Lease", lease(1, 0))
    for edit in range(1, 5):
        other.wait_for(path, "ready")
        assert deposits_known_to(other) == {(1, edit - 1)}
        assert one.answer(DEPOSIT)["metadata"]["cache_hit"]
        one.put(path, json={"text": lease(1, edit)}).raise_for_status()
        assert deposits_known_to(other) <= {(1, edit)}
        assert other.wait_for(path, "ready")
        assert other.get(f"{path}/download").text == lease(1, edit)
        one, other = other, one

    assert other.post("awareness", json={"question": DEPOSIT}).json()["documents"]
    assert deposits_known_to(other) == {(1, 4)}
    one.delete(path).raise_for_status()
    assert deposits_known_to(other) == set()
    assert other.post("awareness", json={"question": DEPOSIT}).json()["documents"] == []


def test_users_who_write_through_one_server_and_read_through_the_other(cluster, service_key):
    with running_traffic(cluster.urls, service_key) as traffic:
        traffic.wait_for_more(PUT=15)
    cluster.records.check_documents()


def test_twenty_copies_across_both_servers_make_one_model_call(both, model):
    held = HeldAnswers(model)
    with ThreadPoolExecutor(20) as pool:
        copies = [pool.submit(client.answer, QUESTION) for client in both * 10]
        eventually(lambda: held.calls)
        time.sleep(2)  # For the copies to arrive. Their traces show below that they did.
        held.released.set()
    answers = [copy.result() for copy in copies]
    assert len(held.calls) == 1
    assert {answer["answer"] for answer in answers} == {"Answer 1."}
    assert sum(has_waited(both[0], answer) for answer in answers) == 19


def test_a_key_revoked_through_one_server_is_refused_by_the_other(cluster):
    first, second = cluster.urls
    key = cluster.create_key("leaver")
    [key_id] = cluster.records.column("SELECT id FROM accounts_apikey WHERE prefix = %s", key[:10])
    with Client(second, key) as leaver, httpx2.Client(trust_env=False) as browser:

        def submit(url, **form):
            browser.get(url)
            form["csrfmiddlewaretoken"] = browser.cookies["csrftoken"]
            assert browser.post(url, data=form).is_redirect

        assert leaver.ask(FAQ).status_code == 200
        submit(f"{second}/admin/login/", username="admin", password=cluster.admin_password)
        submit(f"{first}/admin/accounts/apikey/", action="revoke", _selected_action=key_id)
        assert leaver.ask(FAQ).status_code == 401


def test_a_silent_file_store_delays_only_uploads_and_erasures(cluster, both):
    one, other = both
    kept, doomed = one.add("Lease", lease(1, 0)), one.add("Will", "The piano goes to my niece.")
    for path in (kept, doomed):
        one.wait_for(path, "ready")
    before = cluster.store.names()
    with frozen(cluster.store.pid), ThreadPoolExecutor() as pool:
        deletion = pool.submit(one.delete, doomed)
        edit = pool.submit(one.put, kept, json={"text": lease(1, 1)})
        assert (deletion.result().status_code, edit.result().status_code) == (204, 503)
        assert deposits_known_to(other) == {(1, 0)}
    eventually(lambda: len(before - cluster.store.names()) == 1, RECOVERY_SECONDS)


def test_uploads_are_in_the_bucket_and_in_no_home(cluster, both):
    text = "The spare key is under the third flowerpot."
    both[1].wait_for(both[0].add("Key", text), "ready")
    recorded = set(cluster.records.column("SELECT file FROM vault_revision"))
    eventually(lambda: cluster.store.names() == recorded)
    files = [file for each in cluster.machines for file in each.folder.rglob("*") if file.is_file()]
    assert files
    assert [f for f in files if "uploads" in f.parts or text.encode() in f.read_bytes()] == []


def test_an_faq_change_through_one_server_holds_at_once_through_the_other(cluster, both):
    question, paraphrase = "When does the canteen open?", "When does the canteen open up?"
    other = both[1]
    with Client(cluster.urls[0], cluster.create_key("admin")) as staff:

        def publish(question, answer, **options):
            entries = [{"question": question, "answer": answer}]
            staff.post("admin/seed-cache", json={"entries": entries, **options}).raise_for_status()

        other.answer(question)
        for answer in ("At eight.", "At nine."):
            publish(question, answer)
            assert (served(other, question), served(other, paraphrase)) == (answer, answer)
        publish("Where is the gym?", "Upstairs.", replace=True)
        assert (served(other, question), served(other, paraphrase)) == (None, None)


def test_a_crash_in_mid_upload_leaves_no_object(cluster, tmp_path):
    crash_in_mid_upload(cluster.machines[0], cluster.records, cluster.store.names, tmp_path)
