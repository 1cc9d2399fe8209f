"""Models, commands, settings and tasks."""

import re
from argparse import ArgumentParser
from importlib import import_module

from django.apps import apps
from django.conf import global_settings
from django.core.management import get_commands, load_command_class

from tests.release.surface import signatures

_LIBRARY_SETTINGS = ("CELERY_", "CORS_", "REST_FRAMEWORK", "SPECTACULAR_", "UNFOLD", "WHITENOISE_")
_PREFIXED_READ = re.compile(r'(?:\benv\.(?!reject)\w+\(\s*"|\(f"{PREFIX})([A-Z0-9_]+)"')
_PLAIN_READ = re.compile(r'\(\s*"((?:DEPTHAWARE|ANTHROPIC|OPENAI)_\w+|(?:DATABASE|REDIS)_URL)"')


def models():
    own = [model for model in apps.get_models() if model.__module__.startswith("apps.")]
    return {
        model._meta.label: sorted(f.name for f in (*model._meta.fields, *model._meta.many_to_many))
        for model in own
    }


def commands():
    """Each command's arguments, and those that it needs."""
    arguments, required = {}, {}
    for name, app in get_commands().items():
        if app.startswith("apps."):
            recorder = _Recorder(ArgumentParser(), [])
            load_command_class(app, name).add_arguments(recorder)
            spelled = list(_spellings(recorder.actions))
            arguments[name] = sorted(fact for each in spelled for fact in _facts(*each))
            required[name] = sorted(word for word, action in spelled if action.required)
    return arguments, required


class _Recorder:
    """Stands in for a parser, which has no public list of its arguments."""

    def __init__(self, container, actions):
        self.container, self.actions = container, actions

    def add_argument(self, *names, **options):
        self.actions.append(self.container.add_argument(*names, **options))

    def add_argument_group(self, *names, **options):
        return _Recorder(self.container.add_argument_group(*names, **options), self.actions)

    def add_mutually_exclusive_group(self, **options):
        return _Recorder(self.container.add_mutually_exclusive_group(**options), self.actions)


def _spellings(actions):
    positional = [action for action in actions if not action.option_strings]
    yield from ((f"{place}#{action.dest}", action) for place, action in enumerate(positional, 1))
    yield from ((flag, action) for action in actions for flag in action.option_strings)


def _facts(word, action):
    yield f"{word}:switch" if action.nargs == 0 else f"{word}:value"
    if action.nargs in ("*", "+"):
        yield f"{word}:many"
    yield from (f"{word}={choice}" for choice in action.choices or ())


def settings(root):
    """The environment's names are read from the source, since some are only read on demand."""
    sources = [path for folder in ("config", "apps") for path in (root / folder).rglob("*.py")]
    text = "\n".join(path.read_text("utf-8") for path in sources)
    prefixed = {f"DEPTHAWARE_{name}" for name in _PREFIXED_READ.findall(text)}
    names = set(dir(import_module("config.settings"))) - set(dir(global_settings))
    return {
        "environment": sorted(prefixed | set(_PLAIN_READ.findall(text))),
        "django": sorted(n for n in names if n.isupper() and not n.startswith(_LIBRARY_SETTINGS)),
    }


def tasks():
    app = import_module("config.celery").app
    app.loader.import_default_modules()
    own = {name: task for name, task in app.tasks.items() if name.startswith("apps.")}
    return {name: signatures.describe(task.run) for name, task in own.items()}
