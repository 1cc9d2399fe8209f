import pytest

from apps.vault import signals


@pytest.fixture
def stored_files(settings, tmp_path):
    """Moves the file store to an empty folder, and gives a function that lists its contents."""
    settings.MEDIA_ROOT = store = tmp_path / "store"
    return lambda: sorted(path.read_bytes() for path in store.rglob("*") if path.is_file())


@pytest.fixture
def sent():
    """The names of the vault's signals, as they are sent."""
    names = {signal: name for name, signal in vars(signals).items() if name.startswith("document_")}
    log = []

    def record(signal, **kwargs):
        log.append(names[signal])

    for signal in names:
        signal.connect(record)
    yield log
    for signal in names:
        signal.disconnect(record)


@pytest.fixture
def remote_embedder(model, settings):
    settings.EMBEDDER, settings.MODEL, settings.FAST_MODEL = "compatible:e", "none", "none"
    return model
