import pytest

from apps.providers import registry
from apps.providers.embedding import scale


def test_the_stored_scale_is_the_default_embedders_own():
    stored = scale.scale_of(registry.embedder())
    measured = scale.measure(registry.embedder())

    assert measured.unrelated == pytest.approx(stored.unrelated, abs=0.02)
    assert measured.related == pytest.approx(stored.related, abs=0.02)
