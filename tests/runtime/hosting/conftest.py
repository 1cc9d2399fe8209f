import tempfile
import uuid
from pathlib import Path

import psycopg
import pytest

from tests.resilience.servers import postgres
from tests.runtime.hosting.servers import tls_redis

# Unlike the embedded server's.
SERVER_SETTINGS = ["--jit=on", "--timezone=Asia/Tokyo", "--fsync=off"]


class Database:
    """Empty, and owned by a user who is no superuser."""

    def __init__(self, server_url):
        self.name = f"app_{uuid.uuid4().hex[:8]}"
        with psycopg.connect(server_url, autocommit=True) as server:
            server.execute(f"CREATE ROLE {self.name} LOGIN")
            server.execute(f"CREATE DATABASE {self.name} OWNER {self.name}")
        self._administrator = f"{server_url.rpartition('/')[0]}/{self.name}"
        self.url = self._administrator.replace("depthaware@", f"{self.name}@")

    def administer(self, statements):
        with psycopg.connect(self._administrator, autocommit=True) as connection:
            result = connection.execute(statements)
            return result.fetchall() if result.description is not None else None


@pytest.fixture(scope="package")
def server_folder():
    with tempfile.TemporaryDirectory(prefix="depthaware-") as root:
        Path(root).chmod(0o755)  # Under root, the servers run as another user.
        yield Path(root)


@pytest.fixture(scope="package")
def server_url(server_folder):
    (folder := server_folder / "postgres").mkdir()
    with postgres(folder, SERVER_SETTINGS) as url:
        yield url


@pytest.fixture
def database(server_url, install):
    made = Database(server_url)
    no_redis = f"unix://{install.folder}/none.sock"
    install.environment |= {"DATABASE_URL": made.url, "REDIS_URL": no_redis}
    return made


@pytest.fixture(scope="package")
def secure_redis(server_folder):
    """Gives its URL, for a host name and options in which CA stands for the CA's file."""
    with tls_redis(server_folder) as port:

        def url(host="localhost", options="ssl_ca_certs=CA"):
            options = options.replace("=CA", f"={server_folder}/ca.pem")
            return f"rediss://:p%40ss%2Fword@{host}:{port}/1?{options}"

        yield url
