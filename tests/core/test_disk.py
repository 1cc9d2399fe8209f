import errno
import shutil
from io import BytesIO
from types import SimpleNamespace

import pytest
from django.core.files.storage import FileSystemStorage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from apps.core import disk
from apps.core.api import temporary_files
from apps.core.api.error_responses import as_app_error
from apps.runtime.monitoring import metrics

MB = 1024 * 1024
NOTE = {"title": "Note", "text": "Buy milk."}


@pytest.fixture
def small_disk(tmp_path, monkeypatch, settings):
    """`room` is what others have left of it for the home."""

    def held():
        return sum(file.stat().st_size for file in tmp_path.glob("disk_reserve"))

    state = SimpleNamespace(room=200 * MB, held=held)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=state.room - held()))
    settings.HOME, settings.MEDIA_ROOT = tmp_path, tmp_path / "uploads"
    return state


def test_the_reserve_is_given_back_in_two_steps_and_taken_again(small_disk, tmp_path):
    def with_room(megabytes, step=disk.tend_reserve):
        small_disk.room = megabytes * MB
        step(tmp_path)
        return small_disk.held() // MB, disk.is_full(tmp_path)

    assert with_room(60) == (0, False)
    assert with_room(200) == with_room(200, disk.make_room_to_start) == (48, False)
    assert with_room(48) == with_room(48) == with_room(24) == (24, True)
    assert with_room(24, disk.make_room_to_start) == with_room(48) == (0, True)
    assert with_room(60) == (48, False)


def test_an_upload_does_not_take_the_last_of_the_disk(api, small_disk):
    small_disk.room = 5 * MB

    large = api.post("/api/v1/documents", {"title": "Large", "text": "a" * 2 * MB})

    assert (large.status_code, large.json()["error"]["code"]) == (503, "disk_full")
    assert api.post("/api/v1/documents", NOTE).status_code == 201


def test_a_temporary_file_is_refused_too_and_gives_its_room_back(api, small_disk, monkeypatch):
    opened = []
    monkeypatch.setattr(
        temporary_files, "TemporaryFile", lambda: opened.append(BytesIO()) or opened[-1]
    )
    small_disk.room = 0
    form = {"file": SimpleUploadedFile("big.txt", b"a" * 3 * MB)}

    response = api.post("/api/v1/documents", form, format="multipart")

    assert response.json()["error"]["code"] == "disk_full"
    assert [file.closed for file in opened] == [True]


def test_a_file_that_did_not_fit_is_taken_back_at_once(api, small_disk, tmp_path, monkeypatch):
    save = FileSystemStorage.save

    def run_out_of_room(*arguments):
        save(*arguments)
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(FileSystemStorage, "save", run_out_of_room)

    assert api.post("/api/v1/documents", NOTE).json()["error"]["code"] == "disk_full"
    assert list(tmp_path.glob("uploads/*/*/*")) == []


def test_the_databases_full_disk_is_named(db):
    with pytest.raises(Exception, match="no room") as failure, connection.cursor() as cursor:
        cursor.execute("DO $$ BEGIN RAISE 'no room' USING ERRCODE = 'disk_full'; END $$")

    error = as_app_error(failure.value)
    assert (error.status, error.code) == (503, "disk_full")


def test_a_new_series_of_metrics_waits_for_room(small_disk, tmp_path, monkeypatch):
    registry, labels = metrics.instruments().registry, {"method": "GET", "route": "/room"}
    monkeypatch.setenv("PROMETHEUS_MULTIPROC_DIR", str(tmp_path))

    for small_disk.room in (0, 200 * MB):
        metrics.count_request(**labels, status=200, seconds=0)

    name = "depthaware_http_request_seconds_count"
    assert registry.get_sample_value(name, labels | {"status": "200"}) == 1
