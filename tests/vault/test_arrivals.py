"""The sweep erases the file of an upload that died, and of no other."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, default_storage
from django.db import connection
from django.db.models.functions import Now

from apps.vault import arrivals, storage
from apps.vault.models import Arrival, Document, Erasure

LEASE = {"title": "Lease", "text": "Rent is due."}


def sweep_elsewhere():
    def sweep():
        storage.erase_leftovers()
        storage.erase_leftovers()
        connection.close()

    with ThreadPoolExecutor() as pool:
        pool.submit(sweep).result()


def leases_lapse():
    Arrival.objects.update(lease_until=Now() - timedelta(seconds=1))


@pytest.fixture
def after_saving(monkeypatch):
    def arrange(action):
        save = FileSystemStorage.save
        monkeypatch.setattr(FileSystemStorage, "save", lambda *it: (save(*it), action())[0])

    return arrange


def test_only_a_file_that_nobody_recorded_is_erased(api, stored_files):
    api.post("/api/v1/documents", LEASE)
    with arrivals.under_way(["documents/ab/abandoned"]):
        default_storage.save("documents/ab/abandoned", ContentFile(b"Half of"))
    sweep_elsewhere()
    assert len(stored_files()) == 2

    leases_lapse()
    sweep_elsewhere()

    assert stored_files() == [b"Rent is due."]
    assert (Arrival.objects.count(), Erasure.objects.count()) == (0, 0)


def test_a_slow_store_keeps_its_lease(api, stored_files, after_saving, monkeypatch):
    def lapse_and_wait_for_renewal():
        leases_lapse()
        monkeypatch.setattr(arrivals, "LEASE", timedelta(minutes=1))
        for _ in range(300):
            if Arrival.objects.filter(lease_until__gt=Now() + timedelta(seconds=5)):
                break
            time.sleep(0.05)
        sweep_elsewhere()

    monkeypatch.setattr(arrivals, "LEASE", timedelta(seconds=2))
    after_saving(lapse_and_wait_for_renewal)

    assert api.post("/api/v1/documents", LEASE).status_code == 201
    assert stored_files() == [b"Rent is due."]


def test_a_file_that_is_being_recorded_is_safe_whatever_its_lease(db, stored_files, after_saving):
    after_saving(leases_lapse)
    with storage.stored([ContentFile(b"Kept.")]):
        sweep_elsewhere()
    sweep_elsewhere()

    assert stored_files() == [b"Kept."]


def test_an_upload_that_was_taken_for_dead_makes_no_document(api, stored_files, after_saving):
    after_saving(lambda: (leases_lapse(), sweep_elsewhere()))

    assert api.post("/api/v1/documents", LEASE).status_code == 503
    assert (stored_files(), Document.objects.count()) == ([], 0)
