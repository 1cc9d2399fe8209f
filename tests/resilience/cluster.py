"""The services of docker-compose.yml, each run directly with a home of its own."""

import json
import re
import secrets
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.resilience import servers
from tests.resilience.client import wait_until_healthy
from tests.resilience.processes import running_command
from tests.resilience.records import Records
from tests.support.live import Install

COMPOSE_FILE = Path(__file__).resolve().parents[2] / "docker-compose.yml"


def compose_commands(folder):
    """As Compose itself reads them. It refuses an invalid file, and needs no engine for this."""
    command = [servers.tool("docker-compose"), "--file", COMPOSE_FILE, "config", "--format", "json"]
    environment = {"HOME": str(folder), "DOCKER_HOST": f"unix://{folder}/no-engine.sock"}
    services = json.loads(subprocess.check_output(command, env=environment))["services"]
    return {name: service.get("command") for name, service in services.items()}


class Cluster:
    def __init__(self, root, environment, stack):
        self._root, self._stack = root, stack
        self._commands = compose_commands(root)
        self._environment = environment | self._start_servers()
        self.machines = []

        first = self._new_machine("prepare")
        said = first.run(*self._commands["prepare"]).stdout
        self.admin_password = re.search(r"with the password (\S+)", said)[1]
        self.urls = [self._start_web(name) for name in ("web-a", "web-b")]
        for name in ("worker", "indexer", "indexer", "summariser", "beat"):
            stack.enter_context(running_command(self._new_machine(name), *self._commands[name]))
        self.create_key = first.create_key
        for url in self.urls:
            wait_until_healthy(url)

    def _start_servers(self):
        enter, (_, *arguments) = self._stack.enter_context, self._commands["postgres"]
        database_url = enter(servers.postgres(self._new_folder("postgres"), arguments))
        self.records = Records(database_url)
        self.store = enter(servers.object_store(self._new_folder("s3")))
        return self.store.environment | {
            "DATABASE_URL": database_url,
            "REDIS_URL": enter(servers.redis(self._new_folder("redis"))),
            "DEPTHAWARE_SECRET_KEY": secrets.token_urlsafe(50),
        }

    def _start_web(self, name):
        machine = self._new_machine(name)
        # The later --host wins, so nothing listens beyond loopback.
        address = ["--host", "127.0.0.1", "--port", machine.port]
        self._stack.enter_context(running_command(machine, *self._commands["web"], *address))
        return machine.url

    def _new_machine(self, name):
        self.machines.append(Install(self._new_folder(name), self._environment))
        return self.machines[-1]

    def _new_folder(self, name):
        return Path(tempfile.mkdtemp(prefix=f"{name}-", dir=self._root))


@contextmanager
def running_cluster(environment):
    with tempfile.TemporaryDirectory(prefix="depthaware-") as root, ExitStack() as stack:
        Path(root).chmod(0o711)  # Under root, PostgreSQL runs as another user.
        yield Cluster(Path(root), environment, stack)
