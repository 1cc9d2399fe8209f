import runpy

import pytest
from django.core.exceptions import ImproperlyConfigured

from apps.providers import registry
from config.settings import providers

ANTHROPIC, OPENAI = {"ANTHROPIC_API_KEY": "key"}, {"OPENAI_API_KEY": "key"}
LOCAL = {"DEPTHAWARE_COMPATIBLE_URL": "http://localhost:1", "DEPTHAWARE_MODEL": "compatible:a:8b"}


@pytest.fixture
def load(monkeypatch):
    def settings_under(environment):
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        return runpy.run_path(providers.__file__)

    return settings_under


@pytest.mark.parametrize(
    ("environment", "main", "fast"),
    [
        ({}, "none", "none"),
        (ANTHROPIC, "anthropic:claude-sonnet-5-6", "anthropic:claude-haiku-5-5"),
        (OPENAI, "openai:gpt-6.2-sol", "openai:gpt-6-luna"),
        (OPENAI | {"DEPTHAWARE_MODEL": "None"}, "none", "none"),
        (OPENAI | LOCAL, "compatible:a:8b", "compatible:a:8b"),
        (LOCAL | {"DEPTHAWARE_FAST_MODEL": "none"}, "compatible:a:8b", "none"),
    ],
)
def test_defaults_follow_the_keys_and_the_main_model(load, environment, main, fast):
    loaded = load(environment)

    assert (loaded["MODEL"], loaded["FAST_MODEL"]) == (main, fast)


@pytest.mark.parametrize(
    ("name", "value", "named"),
    [
        ("MODEL", "gpt", "DEPTHAWARE_MODEL"),
        ("MODEL", "anthropic:claude", "ANTHROPIC_API_KEY"),
        ("COUNCIL", "compatible:a", "DEPTHAWARE_COMPATIBLE_URL"),
        ("EMBEDDER", "anthropic:claude", "DEPTHAWARE_EMBEDDER"),
        ("COMPATIBLE_URL", "localhost:11434", "DEPTHAWARE_COMPATIBLE_URL"),
    ],
)
def test_a_wrong_value_names_the_setting(load, name, value, named):
    with pytest.raises(ImproperlyConfigured, match=named):
        load({f"DEPTHAWARE_{name}": value})


def test_the_registry_follows_the_settings(model, settings):
    settings.FAST_MODEL = "none"
    settings.COUNCIL = ["openai:one", "compatible:two"]

    assert registry.fast_model() is None
    assert [seat.id for seat in registry.council_models()] == settings.COUNCIL
