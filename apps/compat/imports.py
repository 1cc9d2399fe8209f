"""Serves the old import paths of `moved.toml`. An old path gives the very module of today."""

import sys
import tomllib
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

_ROWS = tomllib.loads(Path(__file__).with_name("moved.toml").read_text(encoding="utf-8"))
_MODULES = {f"apps.{old}": f"apps.{new}" for old, new in _ROWS.items() if ":" not in old}
# By the module of today that must answer to the name.
_NAMES = {
    (_MODULES.get(f"apps.{module}", f"apps.{module}"), name): f"apps.{_ROWS[f'{module}:{name}']}"
    for module, name in (old.split(":") for old in _ROWS if ":" in old)
}
_WITH_OLD_NAMES = {module for module, _ in _NAMES}


def install() -> None:
    sys.meta_path.insert(0, _Finder())


class _Finder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name in _MODULES:
            return ModuleSpec(name, _Alias(name, _MODULES[name]))
        if name in _WITH_OLD_NAMES and (spec := PathFinder.find_spec(name, path)):
            spec.loader = _Forwarding(name, str(spec.origin))
            return spec
        return None


class _Alias(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        sys.modules[self.name] = import_module(_MODULES[self.name])


class _Forwarding(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        def old_name(name: str) -> Any:
            if home := _NAMES.get((self.name, name)):
                return resolve_name(home)
            raise AttributeError(f"module {self.name!r} has no attribute {name!r}")

        vars(module)["__getattr__"] = old_name
        super().exec_module(module)
