import pytest

from tests.support.model_server import ModelServer


@pytest.fixture
def model(settings):
    """A scripted server as the main and the fast model. No retries, so one reply is one call."""
    with ModelServer() as server:
        for name, value in server.settings().items():
            setattr(settings, name, value)
        settings.MODEL_RETRIES = 0
        # The first call loads the vendor's SDK, which on a busy machine outlasts the judge's limit.
        settings.JUDGE_SECONDS = 30
        # It would take replies that a test has scripted for something else.
        settings.FAQ_MODEL_PHRASINGS = False
        yield server
