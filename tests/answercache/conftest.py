import pytest


@pytest.fixture
def model(model, settings):
    """The first call loads the vendor's SDK, which on a busy machine outlasts the judge's limit."""
    settings.JUDGE_SECONDS = 30
    return model
