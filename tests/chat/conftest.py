import pytest

from tests.chat.support import LEASE, FaithfulModel
from tests.vault.factories import indexed_document


@pytest.fixture
def assistant(model):
    model.handler = FaithfulModel()
    return model


@pytest.fixture
def lease(user):
    return indexed_document(user, "Mill Lane lease", LEASE)
