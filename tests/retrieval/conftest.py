import pytest

from apps.providers.embedding import scale
from tests.retrieval.factories import LEASE, RECIPE
from tests.vault.factories import indexed_document


@pytest.fixture
def foreign(other_user):
    return indexed_document(other_user, "Lease", "The secret deposit is 4,321 euros. Rent is 77.")


@pytest.fixture
def lease(user, foreign):
    indexed_document(user, "Bread", RECIPE)
    return indexed_document(user, "Lease", LEASE)


@pytest.fixture
def remote_embedder(model, settings, monkeypatch):
    """The scripted server as the embedder, with no chat model."""
    settings.EMBEDDER = "compatible:embedder"
    settings.MODEL = settings.FAST_MODEL = "none"
    monkeypatch.setattr(scale, "_measured", {})
    return model
