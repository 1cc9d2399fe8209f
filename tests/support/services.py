"""Gives each pytest process a home and servers of its own. Load it with -p, before Django."""

import atexit
import os
import shutil
import tempfile

import pytest

from apps.runtime.embedded import running_services
from config.home import Home
from tests.support.environment import clean_environment


def isolate_environment():
    home = tempfile.mkdtemp(prefix="depthaware-test-")
    atexit.register(shutil.rmtree, home, ignore_errors=True)
    environment = clean_environment(home)
    os.environ.clear()
    # As the program does for itself: numpy's idle threads would spin against the other processes.
    os.environ.update(environment, OPENBLAS_NUM_THREADS="1")
    return Home.from_environment()


HOME = isolate_environment()


@pytest.fixture(scope="session")
def services():
    with running_services(HOME, durable=False):
        yield HOME
