import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
import redis

from apps.runtime import locks
from apps.runtime.embedded import running_services
from apps.runtime.embedded.binaries import installed_programs
from apps.runtime.embedded.servers import SERVERS
from apps.runtime.errors import StartupError
from config.home import Home
from tests.runtime.probes import query
from tests.support.live import eventually

PROCESSES = ("keeper", "postgres", "redis")
HOLD_SERVICES = """
import pathlib, sys
from apps.runtime.embedded import running_services
from config.home import Home
with running_services(Home(pathlib.Path(sys.argv[1])), durable=False):
    print(flush=True)
    input()
"""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Awkward on purpose: too long for a socket, with odd characters, in a private folder."""
    folder = tmp_path_factory.mktemp("private")
    folder.chmod(0o700)
    home = Home(folder / ("my files, données #1 " * 6).strip())
    with running_services(home, durable=False):
        query(home, "CREATE TABLE kept AS SELECT 7 AS number")
    yield home
    home.postgres_socket_folder().parent.unlink()


def lock_of(home, name):
    return home.folder("run") / f"{name}.lock"


def pid(home, name):
    return int(lock_of(home, name).read_text())


def alive(home):
    return [name for name in PROCESSES if locks.is_held(lock_of(home, name))]


def hold_services(home):
    command = [sys.executable, "-c", HOLD_SERVICES, home.path]
    user = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    user.stdout.readline()
    return user


def test_servers_are_private_and_keep_their_data(home):
    with running_services(home, durable=False):
        assert query(home, "SELECT number FROM kept") == 7
        assert query(home, "SHOW listen_addresses") == ""
        with redis.Redis(unix_socket_path=str(home.redis_socket())) as client:
            assert client.config_get("port") == {"port": "0"}
    for folder in (home.path.parent, home.path, home.path / "postgres", home.path / "redis"):
        assert folder.stat().st_mode & 0o777 == 0o700
    assert (home.path / "redis").stat().st_uid != 0


def test_the_last_user_stops_the_servers_whoever_started_them(home):
    with ExitStack() as first, ExitStack() as second:
        first.enter_context(running_services(home, durable=False))
        second.enter_context(running_services(home, durable=False))
        first.close()
        assert query(home, "SELECT number FROM kept") == 7
    assert alive(home) == []


def test_overlapping_users_never_lose_the_servers(home):
    def use(_):
        with running_services(home, durable=False):
            return query(home, "SELECT number FROM kept")

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(use, range(8))) == [7] * 8
    assert alive(home) == []


def test_servers_stop_when_their_user_is_killed(home):
    with hold_services(home) as user:
        assert alive(home) == list(PROCESSES)
        user.kill()
    eventually(lambda: not alive(home))


@pytest.mark.parametrize("killed", [["keeper"], PROCESSES])
def test_a_start_recovers_from_a_killed_run(home, killed):
    with hold_services(home) as user:
        for name in killed:
            os.kill(pid(home, name), signal.SIGKILL)
        user.kill()
    eventually(lambda: "keeper" not in alive(home))
    with running_services(home, durable=False):
        assert query(home, "SELECT number FROM kept") == 7
    assert alive(home) == []


@pytest.mark.parametrize("name", ["postgres", "redis"])
def test_a_server_that_dies_is_restarted(home, name):
    with running_services(home, durable=False):
        dead = pid(home, name)
        os.kill(dead, signal.SIGKILL)
        eventually(lambda: lock_of(home, name).read_text() not in ("", str(dead)))
        eventually(SERVERS[name](home, installed_programs(), durable=False).is_ready)


def test_a_folder_that_is_no_database_is_reported_and_left_alone(tmp_path):
    home = Home(tmp_path)
    notes = home.folder("postgres") / "notes.txt"
    notes.write_text("mine")
    with pytest.raises(StartupError, match=r"postgres did not start.*postgres\.log"):
        running_services(home, durable=False).__enter__()
    assert notes.read_text() == "mine"


def test_a_failed_download_says_what_to_do(tmp_path, monkeypatch):
    monkeypatch.setenv("DEPTHAWARE_SERVERS_DIR", str(tmp_path / "servers"))
    monkeypatch.setenv("DEPTHAWARE_CONDA_CHANNEL", (tmp_path / "no-such-mirror").as_uri())
    with pytest.raises(StartupError, match=r"Could not install.*DATABASE_URL"):
        running_services(Home(tmp_path / "home")).__enter__()
    assert not list(tmp_path.glob("servers/*/complete"))
