import pytest

from tests.support.model_server import ModelServer


@pytest.fixture
def model(settings):
    """A scripted server as the main and the fast model. No retries, so one reply is one call."""
    with ModelServer() as server:
        for name, value in server.settings().items():
            setattr(settings, name, value)
        settings.MODEL_RETRIES = 0
        # A busy machine must not make a verdict late. Tests of lateness set their own.
        settings.JUDGE_SECONDS = 10
        yield server
