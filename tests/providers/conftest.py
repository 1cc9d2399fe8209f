import pytest

from apps.providers import registry
from apps.providers.run import Run


@pytest.fixture(params=["anthropic", "openai", "compatible"])
def vendor(request):
    return request.param


@pytest.fixture
def adapter(model, settings):
    def named(vendor):
        settings.MODEL = f"{vendor}:main"
        return registry.main_model()

    return named


@pytest.fixture
def chat(adapter, vendor):
    return adapter(vendor)


@pytest.fixture
def run():
    return Run()
