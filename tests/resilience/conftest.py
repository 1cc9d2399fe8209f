from functools import partial

import pytest

from tests.chat.support import FaithfulModel
from tests.resilience.client import Client, new_user, wait_until_healthy
from tests.resilience.records import Records
from tests.resilience.traffic import running_traffic
from tests.support.live import live_install
from tests.support.model_server import ModelServer


@pytest.fixture(scope="session")
def model_server():
    with ModelServer(FaithfulModel()) as server:
        yield server


@pytest.fixture
def model(model_server):
    usual = model_server.handler
    yield model_server
    model_server.handler = usual


@pytest.fixture(scope="session")
def environment(model_server):
    return model_server.environment() | {
        "DEPTHAWARE_MODEL_SECONDS": "8",
        "DEPTHAWARE_RESEARCH_SECONDS": "4",
        # High enough never to refuse, so that every request still counts itself in Redis.
        "DEPTHAWARE_RATE_LIMIT": "100000/min",
        "DEPTHAWARE_EXTRACTION_MEMORY_MB": "256",
        "DEPTHAWARE_EMBEDDING_THREADS": "1",
        "DEPTHAWARE_LOG_ERROR_MESSAGES": "true",
    }


@pytest.fixture(scope="session")
def live(environment):
    with live_install(environment) as install:
        wait_until_healthy(install.url)
        yield install


@pytest.fixture(scope="session")
def service_key(live):
    return live.create_key("app", "--service")


@pytest.fixture
def user():
    return new_user()


@pytest.fixture
def client(live, service_key, user):
    with Client(live.url, service_key, user) as made:
        yield made


@pytest.fixture
def records(live):
    return Records.of(live)


@pytest.fixture
def load(live, service_key):
    return partial(running_traffic, [live.url], service_key)


@pytest.fixture
def log_files(live):
    return list(live.home.glob("logs/*.log"))


@pytest.fixture(autouse=True)
def warnings_shown_on_failure(log_files):
    starts = {file: len(file.read_text()) for file in log_files}
    yield
    for file, start in starts.items():
        lines = [line for line in file.read_text()[start:].splitlines() if " INFO " not in line]
        print(*(f"{file.stem}: {line}" for line in lines[-40:]), sep="\n")
