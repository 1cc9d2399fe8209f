"""A real `depthaware up` on a home and a port of its own, for tests and benchmarks.

with live_install({"DEPTHAWARE_RATE_LIMIT": "off"}) as live:
    key = live.create_key("alice")
    reply = live.request("POST", "/api/v1/ask", key=key, json={"question": "What is OSQR?"})
"""

import json as jsonlib
import re
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from email.message import Message
from http.client import HTTPConnection
from pathlib import Path

from tests.support.environment import clean_environment

MANAGE = [sys.executable, str(Path(__file__).resolve().parents[2] / "manage.py")]


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Message
    text: str

    def json(self):
        return jsonlib.loads(self.text)


class Install:
    """One home, with the commands that a user would run on it."""

    def __init__(self, folder, environment=None, *, program=MANAGE):
        self.folder = Path(folder)
        self.home = self.folder / "home"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.program = program
        self.environment = clean_environment(self.home) | (environment or {})
        self.process = None

    def run(self, *arguments, check=True, input=""):
        result = subprocess.run(
            [*self.program, *map(str, arguments)],
            env=self.environment,
            cwd=self.folder,
            input=input,
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert not check or result.returncode == 0, result.stderr
        return result

    def create_key(self, username, *options):
        return self.run("create_api_key", username, *options).stdout.strip()

    def run_printed_command(self):
        """Paste the command that `up` suggests into another terminal, and return its output."""
        command = re.search(r"^  (.* ask .*)$", self.output, re.MULTILINE)[1]
        environment = {k: v for k, v in self.environment.items() if k != "DEPTHAWARE_HOME"}
        return subprocess.check_output(command, shell=True, cwd="/", env=environment, text=True)

    def start(self):
        with (self.folder / "up.log").open("w") as output:
            self.process = subprocess.Popen(
                [*self.program, "up", "--port", str(self.port)],
                env=self.environment,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        eventually(lambda: "is ready" in self.output or self.process.poll() is not None, 600)
        assert self.process.poll() is None, self.output

    def stop(self):
        if self.process:
            self.process.terminate()
            self.process.wait(120)

    @property
    def output(self):
        """What the latest `up` has printed."""
        return (self.folder / "up.log").read_text()

    def log(self, name):
        return (self.home / "logs" / f"{name}.log").read_text()

    def pid(self, name):
        """Of postgres, redis, keeper, web, worker-QUEUE or beat."""
        return int(next((self.home / "run").glob(f"{name}.*")).read_text())

    def request(self, method, path, *, key=None, json=None, headers=None):
        headers = {"Content-Type": "application/json", **(headers or {})}
        if key:
            headers["Authorization"] = f"Bearer {key}"
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=120)) as connection:
            connection.request(method, path, None if json is None else jsonlib.dumps(json), headers)
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read().decode())


@contextmanager
def live_install(environment=None, **options):
    with tempfile.TemporaryDirectory(prefix="depthaware-live-") as folder:
        install = Install(folder, environment, **options)
        try:
            install.start()
            yield install
        finally:
            install.stop()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def eventually(condition, seconds=60):
    """Wait for a truthy result and return it. A refused connection counts as not yet."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(ConnectionError):
            if result := condition():
                return result
        time.sleep(0.1)
    raise AssertionError(f"Still not so after {seconds} seconds")
