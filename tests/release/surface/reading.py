"""Reads the whole surface of the code that Django has loaded."""

from importlib import import_module
from pathlib import Path

from tests.release.surface import project, python, usage, web


def root():
    return Path(import_module("config").__file__).resolve().parents[1]


def read_release():
    shared = usage.shared_names(root())
    return _read_interfaces() | {
        "modules": {path: [] for path in usage.module_files(root())},
        "names": python.names(shared, inherited=False),
        "signatures": python.parameters(python.callables(shared)),
    }


def read_today(released):
    """Python paths are followed from the release's, since a moved module has no file there."""
    return _read_interfaces() | {
        "modules": python.modules(released["modules"]),
        "names": python.names(released["names"], inherited=True),
        "signatures": python.parameters(released["signatures"]),
    }


def _read_interfaces():
    api, api_required = web.api()
    commands, commands_required = project.commands()
    return {
        "routes": web.routes(),
        "api": api,
        "api_required": api_required,
        "models": project.models(),
        "commands": commands,
        "commands_required": commands_required,
        "settings": project.settings(root()),
        "tasks": project.tasks(),
    }
