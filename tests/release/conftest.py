import json
import shutil
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
import redis
from django.db import connection
from rest_framework.test import APIClient

from apps.inventory.listing import long_date
from apps.runtime.embedded import running_services
from config.home import Home
from tests.release import dumps, upgrading
from tests.support.live import Install

FORMATS = sorted(Path(__file__).parent.glob("format_*"))


@pytest.fixture(scope="module", params=FORMATS, ids=lambda folder: folder.name)
def release(request):
    """Each released data format is a folder with backup.zip, expected.json and surface/."""
    return request.param


@pytest.fixture(scope="module")
def expected(release):
    """What the release answered when it made the backup."""
    text = (release / "expected.json").read_text("utf-8")
    made_at = datetime.fromisoformat(json.loads(text)["made_at"])
    shift = timedelta(days=(datetime.now(UTC) - made_at).days)
    # An offer's prompt is written from the document's date, which `backup` shifts.
    offered, shifted = (f"from {long_date(day)}." for day in (made_at, made_at + shift))
    return json.loads(text.replace(offered, shifted)) | {"shift": shift}


@pytest.fixture(scope="module")
def backup(release, expected, tmp_path_factory):
    """The release's backup, less than a day old. Whole days keep dates and hours in step."""
    path = tmp_path_factory.mktemp("backup") / "backup.zip"
    dumps.copy_shifted(release / "backup.zip", path, expected["shift"])
    return path


@pytest.fixture(scope="module", params=[upgrading.migrate_in_place, upgrading.restore])
def upgraded(request, backup, tmp_path_factory):
    install = Install(tmp_path_factory.mktemp("upgrade"))
    with running_services(Home(install.home), durable=False):
        request.param(install, backup)
        yield install


@pytest.fixture
def callers(upgraded, expected, services, settings, django_db_blocker, tmp_path):
    """The release's users, as clients of today's code on a copy of the upgraded data."""
    home = Home(upgraded.home)
    settings.MEDIA_ROOT = tmp_path / "uploads"
    shutil.copytree(home.uploads, settings.MEDIA_ROOT)
    upgrading.psql(upgraded, "DROP DATABASE IF EXISTS copy; CREATE DATABASE copy TEMPLATE postgres")
    host = str(home.postgres_socket_folder())
    with django_db_blocker.unblock(), _connected(HOST=host, NAME="copy"):
        yield {name: _client(headers) for name, headers in expected["callers"].items()}
    with redis.Redis.from_url(settings.REDIS_URL) as client:
        client.flushdb()


@contextmanager
def _connected(**database):
    usual = {name: connection.settings_dict[name] for name in database}
    _point_at(database)
    try:
        yield
    finally:
        _point_at(usual)


def _point_at(database):
    connection.close()
    connection.close_pool()
    connection.settings_dict.update(database)


def _client(headers):
    client = APIClient(headers=headers)
    client.default_format = "json"
    return client
