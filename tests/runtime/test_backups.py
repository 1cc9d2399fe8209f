import zipfile

import pytest

from apps.core.errors import Invalid
from apps.runtime import backups
from config.home import Home


@pytest.fixture
def home(tmp_path):
    home = Home(tmp_path / "home")
    (home.folder("uploads") / "lease.txt").write_text("kept")
    return home


def zipped(path, **files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return path


def test_a_damaged_backup_changes_nothing(home, tmp_path):
    source = zipped(tmp_path / "backup.zip", **{"database.sql": "SELECT 1;", "secret_key": "k"})
    source.write_bytes(source.read_bytes().replace(b"SELECT 1", b"SELECT 2"))
    with pytest.raises(Invalid, match="damaged"):
        backups.restore_backup(home=home, source=source)
    assert (home.uploads / "lease.txt").read_text() == "kept"


def test_another_zip_file_is_refused(home, tmp_path):
    with pytest.raises(Invalid, match="not a depthaware backup"):
        backups.restore_backup(home=home, source=zipped(tmp_path / "photos.zip", cat="meow"))


def test_an_external_database_is_left_to_its_own_tools(settings):
    settings.EMBEDDED_SERVERS = ["redis"]
    with pytest.raises(Invalid, match="pg_dump"):
        backups.require_embedded()
