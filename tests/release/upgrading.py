"""The two ways up from a released installation, each through today's own commands."""

import subprocess
import zipfile

from apps.runtime.embedded.binaries import installed_programs
from config.home import Home
from tests.release.dumps import DUMP


def migrate_in_place(install, backup):
    """Lays the home out as the release left it, without the help of today's `restore`."""
    with zipfile.ZipFile(backup) as archive:
        archive.extractall(install.home, [name for name in archive.namelist() if name != DUMP])
        psql(install, archive.read(DUMP).decode())
    install.run("migrate")


def restore(install, backup):
    install.run("restore", backup)
    # What `up` does first.
    install.run("prepare")


def psql(install, script):
    server = [f"--host={Home(install.home).postgres_socket_folder()}", "--username=depthaware"]
    options = ["--dbname=postgres", "--no-psqlrc", "--set=ON_ERROR_STOP=1"]
    result = subprocess.run(
        [installed_programs() / "psql", *server, *options],
        input=script,
        env={},
        capture_output=True,
        encoding="utf-8",
    )
    assert result.returncode == 0, result.stderr
