import pytest

from apps.vault.indexing import slicing


@pytest.fixture
def small_slices(monkeypatch):
    """A slice then holds three of the parts of a `long_text`."""
    monkeypatch.setattr(slicing, "SLICE_BYTES", 750)
    monkeypatch.setattr(slicing, "WHOLE_BYTES", 1500)
