"""Gives each pytest process a home and servers of its own. Load it with -p, before Django."""

import atexit
import os
import shutil
import tempfile

import pytest

from apps.runtime.embedded import running_services
from config.home import Home

SETTING_PREFIXES = ("DEPTHAWARE_", "ANTHROPIC_", "OPENAI_", "DATABASE_URL", "REDIS_URL")
# These only say where downloads come from and where they are kept.
DOWNLOAD_SETTINGS = ("DEPTHAWARE_SERVERS_DIR", "DEPTHAWARE_CONDA_CHANNEL")


def isolate_environment():
    for name in list(os.environ):
        if name.startswith(SETTING_PREFIXES) and name not in DOWNLOAD_SETTINGS:
            del os.environ[name]
    home = tempfile.mkdtemp(prefix="depthaware-test-")
    atexit.register(shutil.rmtree, home, ignore_errors=True)
    os.environ.update(DEPTHAWARE_HOME=home, DEPTHAWARE_ENV_FILE=os.devnull)
    return Home.from_environment()


HOME = isolate_environment()


@pytest.fixture(scope="session")
def services():
    with running_services(HOME, durable=False):
        yield HOME
