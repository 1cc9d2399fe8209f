import pytest

from tests.support.live import Install


@pytest.fixture
def install(tmp_path):
    install = Install(tmp_path)
    yield install
    install.stop()
