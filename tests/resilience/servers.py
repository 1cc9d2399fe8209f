"""PostgreSQL, Redis and an S3 server as an operator would run them: apart, and on loopback TCP."""

import asyncio
import json
import os
import pwd
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import boto3
import rattler

from apps.runtime.embedded.binaries import installed_programs
from apps.runtime.locks import wait_for_lock
from tests.resilience.processes import running
from tests.support.live import eventually, free_port

TOOLS = ("seaweedfs 4.*", "docker-compose 5.*")
BUCKET = "uploads"
_S3_KEYS = {"AWS_ACCESS_KEY_ID": "depthaware", "AWS_SECRET_ACCESS_KEY": "loopback-only"}
_ADMIN_KEYS = {"AWS_ACCESS_KEY_ID": "admin", "AWS_SECRET_ACCESS_KEY": "loopback-only-too"}


def tool(name):
    """A program of conda-forge's, downloaded once into the user's cache."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "depthaware")
    cache.mkdir(parents=True, exist_ok=True)
    prefix = cache / "test-tools"
    with wait_for_lock(cache / "test-tools.lock"):
        if not (prefix / "bin" / name).exists():
            asyncio.run(_install_tools(prefix))
    return prefix / "bin" / name


async def _install_tools(prefix):
    channel = os.environ.get("DEPTHAWARE_CONDA_CHANNEL") or "conda-forge"
    system = rattler.VirtualPackage.detect()
    records = await rattler.solve([channel], TOOLS, virtual_packages=system)
    await rattler.install(records, prefix, show_progress=False)


@contextmanager
def postgres(folder, arguments):
    """Yields its URL."""
    programs, port, account = installed_programs(), free_port(), {}
    if os.geteuid() == 0:
        nobody = pwd.getpwnam("nobody")
        os.chown(folder, nobody.pw_uid, nobody.pw_gid)
        account = {"user": nobody.pw_uid, "group": nobody.pw_gid}
    create = [programs / "initdb", "data", "--username=depthaware", "--encoding=UTF8", "--no-sync"]
    subprocess.run(create, cwd=folder, check=True, capture_output=True, **account)
    listen = ["-h", "127.0.0.1", "-p", port, "-k", ""]
    command = [programs / "postgres", "-D", "data", *listen, *arguments]
    with running(command, folder / "log", stop_signal=signal.SIGINT, **account):
        eventually(lambda: "ready" in _text_of(folder / "data" / "postmaster.pid"))
        yield f"postgres://depthaware@127.0.0.1:{port}/postgres"


@contextmanager
def redis(folder):
    """Yields its URL."""
    port = free_port()
    command = [installed_programs() / "redis-server", "--bind", "127.0.0.1", "--port", port]
    with running(command, log := folder / "log"):
        eventually(lambda: "Ready to accept" in log.read_text())
        yield f"redis://127.0.0.1:{port}/0"


class ObjectStore:
    def __init__(self, port, pid):
        self.pid = pid
        url = f"http://127.0.0.1:{port}"
        self.environment = _S3_KEYS | {
            "DEPTHAWARE_S3_BUCKET": BUCKET,
            "DEPTHAWARE_S3_URL": url,
            "DEPTHAWARE_S3_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        keys = {name.lower(): value for name, value in _ADMIN_KEYS.items()}
        self._bucket = boto3.resource("s3", "us-east-1", endpoint_url=url, **keys).Bucket(BUCKET)

    def create_bucket(self):
        self._bucket.create()

    def names(self):
        return {each.key for each in self._bucket.objects.all()}


@contextmanager
def object_store(folder):
    parts = ("s3", "master", "volume", "filer")
    ports = {f"{part}.port{kind}": free_port() for part in parts for kind in ("", ".grpc")}
    options = ports | {
        "dir": folder,
        "ip": "127.0.0.1",
        "ip.bind": "127.0.0.1",
        "master.telemetry": "false",
        "master.peers": "none",
        "master.volumeSizeLimitMB": 20,
        "volume.max": 30,
        "filer.localSocket": folder / "filer.sock",
        "s3.localSocket": folder / "s3.sock",
        "s3.port.iceberg": 0,
        "s3.config": _write_rights(folder / "rights.json"),
    }
    command = [tool("weed"), "server", "-s3", *(f"-{k}={v}" for k, v in options.items())]
    environment = {"HOME": str(folder)}
    with running(command, folder / "log", stop_signal=signal.SIGKILL, env=environment) as process:
        eventually((folder / "s3.sock").exists)
        store = ObjectStore(ports["s3.port"], process.pid)
        store.create_bucket()
        yield store


def _write_rights(path):
    """The product may not list the bucket."""
    granted = [(_ADMIN_KEYS, ["Admin"]), (_S3_KEYS, [f"Read:{BUCKET}", f"Write:{BUCKET}"])]
    identities = [
        {"name": key, "credentials": [{"accessKey": key, "secretKey": secret}], "actions": actions}
        for (key, secret), actions in ((keys.values(), actions) for keys, actions in granted)
    ]
    path.write_text(json.dumps({"identities": identities}))
    return path


def _text_of(path):
    return path.read_text() if path.exists() else ""
